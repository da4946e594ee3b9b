"""Makes crates/data/assets/demo.pgn.zst: Stockfish playing itself at mixed skill levels.

    pip install chess
    python scripts/make_demo.py /usr/games/stockfish | zstd -19 > crates/data/assets/demo.pgn.zst

Stockfish's skill levels are random in a way that has no seed, so each run gives other games.
"""

import random
import sys

import chess
import chess.engine
import chess.pgn

GAMES = 1500
LEVELS = (0, 3, 6, 9, 12)
RESIGNS_AT_CENTIPAWNS = 700
DRAWN_AT_PLY = 200


def play(engine: chess.engine.SimpleEngine, levels: dict[chess.Color, int]) -> chess.pgn.Game:
    board = chess.Board()
    result = "1/2-1/2"
    while not board.is_game_over() and not board.is_repetition() and board.ply() < DRAWN_AT_PLY:
        options = {"Skill Level": levels[board.turn]}
        answer = engine.play(board, chess.engine.Limit(depth=3), options=options, info=chess.engine.INFO_SCORE)
        score = answer.info["score"].relative
        # The weakest level plays on until it is mated.
        if levels[board.turn] > 0 and score.score(mate_score=10_000) < -RESIGNS_AT_CENTIPAWNS:
            result = "0-1" if board.turn == chess.WHITE else "1-0"
            break
        assert answer.move is not None
        board.push(answer.move)
    game = chess.pgn.Game.from_board(board)
    game.headers["Result"] = board.result() if board.is_game_over() else result
    return game


def main(stockfish: str) -> None:
    chance = random.Random(1)
    with chess.engine.SimpleEngine.popen_uci(stockfish) as engine:
        for number in range(1, GAMES + 1):
            levels = {color: chance.choice(LEVELS) for color in chess.COLORS}
            game = play(engine, levels)
            game.headers.update(Event="chessland demo: engine-played, not human games", Round=str(number))
            # Error bars come from the spread between names, so each seat has many.
            for tag, color in (("White", chess.WHITE), ("Black", chess.BLACK)):
                game.headers[tag] = f"Stockfish skill {levels[color]} #{chance.randrange(1, 41)}"
            print(game, end="\n\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
