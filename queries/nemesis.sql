-- Who takes each piece most often?
-- Needs: chessland fates --detail
WITH pairs AS (
    SELECT victim, piece AS nemesis, sum(captures) AS captures
    FROM 'out/captures.parquet'
    WHERE captures > 0
    GROUP BY ALL
)
SELECT victim, nemesis, captures, round(100 * captures / sum(captures) OVER (PARTITION BY victim), 1) AS percent
FROM pairs
QUALIFY row_number() OVER (PARTITION BY victim ORDER BY captures DESC, nemesis) = 1
ORDER BY percent DESC, victim;
