-- Where is a piece least safe for each ply that it stands there, among places where it has spent 500 plies?
-- Needs: chessland fates --detail
WITH deaths AS (
    SELECT piece, square, sum(died) AS deaths FROM 'out/fates.parquet' GROUP BY ALL
), stays AS (
    SELECT piece, square, sum(plies) AS plies FROM 'out/occupancy.parquet' GROUP BY ALL
)
SELECT piece, square, deaths, plies, round(100 * deaths / plies, 1) AS deaths_per_100_plies
FROM deaths JOIN stays USING (piece, square)
WHERE plies >= 500
ORDER BY deaths / plies DESC, piece, square
LIMIT 20;
