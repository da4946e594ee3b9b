-- Which deaths could happen, but never have?
-- A pawn can reach any square once it has promoted. A bishop keeps to its colour.
-- Needs: chessland fates
WITH squares AS (
    SELECT chr(97 + x::INT) || (y + 1) AS square, y + 1 AS rank, (x + y) % 2 AS shade
    FROM range(8) AS files(x), range(8) AS ranks(y)
), possible AS (
    SELECT home.square AS piece, grave.square
    FROM squares AS home, squares AS grave
    WHERE home.rank IN (1, 2, 7, 8) AND (home.square NOT IN ('c1', 'f1', 'c8', 'f8') OR home.shade = grave.shade)
)
SELECT piece, count(*) AS never_seen, string_agg(square, ' ' ORDER BY square) AS squares
FROM possible
ANTI JOIN (FROM 'out/fates.parquet' WHERE died > 0) USING (piece, square)
GROUP BY piece
ORDER BY never_seen, piece;
