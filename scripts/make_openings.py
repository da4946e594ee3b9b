"""Makes the built-in table of opening names from lichess-org/chess-openings (CC0).

    pip install chess
    python scripts/make_openings.py chess-openings/[a-e].tsv > crates/data/assets/openings.tsv

A row has a position's key, its ECO code and its name. The key is Polyglot's, but counts an en passant square only if
the capture is legal, as most FENs do.
"""

import csv
import sys

import chess
import chess.polyglot


def key_after(movetext: str) -> int:
    board = chess.Board()
    for word in movetext.split():
        if not word.endswith("."):
            board.push_san(word)
    if not board.has_legal_en_passant():
        board.ep_square = None
    return chess.polyglot.zobrist_hash(board)


def main(paths: list[str]) -> None:
    names: dict[int, tuple[str, str]] = {}
    for path in paths:
        with open(path, encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                name = (row["eco"], row["name"])
                if names.setdefault(key_after(row["pgn"]), name) != name:
                    sys.exit(f"{path}: the position after {row['pgn']} has two names")
    for key, (eco, title) in sorted(names.items()):
        sys.stdout.buffer.write(f"{key:016x}\t{eco}\t{title}\n".encode())


if __name__ == "__main__":
    main(sys.argv[1:])
