-- Which piece makes the mating move?
-- Needs: chessland fates --detail
SELECT piece, sum(mates) AS mates, round(100 * sum(mates) / sum(sum(mates)) OVER (), 1) AS percent
FROM 'out/captures.parquet'
WHERE mates > 0
GROUP BY piece
ORDER BY mates DESC, piece;
