-- How many positions were reached once, how many by ten games, how many by a hundred?
-- Needs: chessland book
SELECT
    CASE WHEN games = 1 THEN 1 ELSE greatest(2, 10 ** (length(games::TEXT) - 1))::BIGINT END AS at_least,
    max(games) AS at_most,
    sum(positions) AS positions,
    round(100 * sum(positions) / sum(sum(positions)) OVER (), 4) AS percent
FROM 'out/spectrum.parquet'
GROUP BY at_least
ORDER BY at_least;
