-- By which move is each piece more likely dead than alive?
-- A game that ends takes its survivors out of the count (the Kaplan-Meier estimate).
-- Needs: chessland fates --detail
WITH moves AS (
    SELECT piece, move, sum(died) AS deaths, sum(sum(died + survived)) OVER (PARTITION BY piece ORDER BY move DESC) AS at_risk
    FROM 'out/lifetimes.parquet'
    GROUP BY piece, move
), curves AS (
    SELECT piece, move, product(1 - deaths / at_risk) OVER (PARTITION BY piece ORDER BY move) AS alive
    FROM moves
)
SELECT piece, min(move) FILTER (alive < 0.5) AS half_life
FROM curves
GROUP BY piece
ORDER BY half_life NULLS LAST, piece;
