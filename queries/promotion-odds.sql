-- How often does each pawn promote, and how often does it then live?
-- Needs: chessland fates
SELECT
    piece,
    coalesce(sum(survived + died) FILTER (promoted), 0) AS promotions,
    round(100 * promotions / sum(survived + died), 2) AS promotion_percent,
    round(100 * sum(survived) FILTER (promoted) / promotions, 1) AS then_survives_percent
FROM 'out/fates.parquet'
WHERE piece[2] IN ('2', '7')
GROUP BY piece
ORDER BY promotions DESC, piece;
