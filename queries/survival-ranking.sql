-- Which pieces survive most often, and how sure is that?
-- The standard error comes from the spread over the 32 buckets of games by White's name.
-- Needs: chessland fates
WITH buckets AS (
    SELECT piece, sum(games) AS games, sum(survived) AS survived
    FROM 'out/survival.parquet'
    GROUP BY piece, bucket
), rated AS (
    SELECT *, sum(survived) OVER (PARTITION BY piece) / sum(games) OVER (PARTITION BY piece) AS rate
    FROM buckets
)
SELECT
    piece,
    round(100 * rate, 2) AS survival_percent,
    round(100 * sqrt(count(*) * var_samp(survived - rate * games)) / sum(games), 2) AS standard_error
FROM rated
GROUP BY piece, rate
ORDER BY rate DESC, piece;
