-- Do pieces live longer in the hands of stronger players?
-- Needs: chessland fates --by rating
SELECT
    rating,
    sum(survived + died) FILTER (piece = 'e1') AS games,
    round(100 * sum(survived) FILTER (piece[2] IN ('2', '7')) / (16 * games), 1) AS pawns,
    round(100 * sum(survived) FILTER (piece IN ('b1', 'g1', 'b8', 'g8')) / (4 * games), 1) AS knights,
    round(100 * sum(survived) FILTER (piece IN ('c1', 'f1', 'c8', 'f8')) / (4 * games), 1) AS bishops,
    round(100 * sum(survived) FILTER (piece IN ('a1', 'h1', 'a8', 'h8')) / (4 * games), 1) AS rooks,
    round(100 * sum(survived) FILTER (piece IN ('d1', 'd8')) / (2 * games), 1) AS queens
FROM 'out/fates.parquet'
GROUP BY rating
ORDER BY try_cast(rating AS INT) NULLS LAST;
