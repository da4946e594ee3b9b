-- Which openings score best for White, among those with at least 50 games?
-- The loser's king dies, so the kings' fates are the results.
-- Needs: chessland fates --by eco
SELECT
    eco,
    sum(survived + died) FILTER (piece = 'e1') AS games,
    sum(died) FILTER (piece = 'e8') AS white_wins,
    sum(died) FILTER (piece = 'e1') AS black_wins,
    round(50 + 50 * (white_wins - black_wins) / games, 1) AS white_score_percent
FROM 'out/fates.parquet'
WHERE eco <> 'unknown'
GROUP BY eco
HAVING games >= 50
ORDER BY (white_wins - black_wins) / games DESC, eco
LIMIT 20;
