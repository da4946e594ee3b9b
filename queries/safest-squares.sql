-- On which square does each piece have its best odds, among those where it ends at least 1% of its games?
-- Needs: chessland fates
WITH squares AS (
    SELECT piece, square, sum(survived) AS survived, sum(survived + died) AS games
    FROM 'out/fates.parquet'
    GROUP BY piece, square
), usual AS (
    FROM squares
    QUALIFY 100 * games >= sum(games) OVER (PARTITION BY piece)
)
SELECT piece, square, games, round(100 * survived / games, 1) AS survival_percent
FROM usual
QUALIFY row_number() OVER (PARTITION BY piece ORDER BY survived / games DESC, games DESC, square) = 1
ORDER BY piece;
