-- Which deaths have happened least often, and in which game?
-- Needs: chessland fates
SELECT piece, square, sum(died) AS deaths, arg_min(died_example, (promoted, died_offset)) AS example
FROM 'out/fates.parquet'
WHERE died > 0
GROUP BY piece, square
ORDER BY deaths, piece, square
LIMIT 20;
