-- Which first move scores best, among those with at least 20 games?
-- The key is the starting position's. `chessland query` prints any other's in hex.
-- Needs: chessland book --parquet
SELECT
    move,
    sum(white + draws + black) AS games,
    round(100 * (sum(white) + sum(draws) / 2) / games, 1) AS white_score_percent,
    round(sum(rating_sum) / sum(rated)) AS mean_rating
FROM 'out/book.parquet'
WHERE key = '0x463b96181691fc9c'::UBIGINT AND move IS NOT NULL
GROUP BY move
HAVING games >= 20
ORDER BY white_score_percent DESC, move;
