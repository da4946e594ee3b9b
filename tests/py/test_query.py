"""`query`, `top` and `polyglot` against python-chess."""

import csv
import io
import json
import subprocess
from collections import Counter, defaultdict

import chess
import chess.pgn
import chess.polyglot
import pytest

RESULTS = ("1-0", "1/2-1/2", "0-1")
key_of = chess.polyglot.zobrist_hash


def games_of(archive):
    text = io.StringIO(subprocess.run(["zstd", "-dc", archive], capture_output=True, check=True, text=True).stdout)
    while game := chess.pgn.read_game(text):
        yield game


@pytest.fixture(scope="module")
def archive(shared):
    return shared / "games/lichess-2021-10.pgn.zst"


@pytest.fixture(scope="module")
def expected(archive):
    """For each key that two games reached: a board, and each move's wins, draws and losses."""
    fens, moves = {}, defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))
    for game in games_of(archive):
        if game.headers["Result"] in RESULTS:
            board, first = chess.Board(), {}
            for move in [*game.mainline_moves(), None]:
                key = key_of(board)
                first.setdefault(key, move)
                if key in moves and key not in fens:
                    fens[key] = board.fen(en_passant="fen")
                if move:
                    board.push(move)
            for key, move in first.items():
                moves[key][move][RESULTS.index(game.headers["Result"])] += 1
    return {key: (chess.Board(fen), dict(moves[key])) for key, fen in fens.items()}


@pytest.fixture(scope="module")
def folder(binary, archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    subprocess.run([binary, "book", archive, "--by", "speed", "--out", folder], capture_output=True, check=True)
    return folder


def json_lines(process):
    return [json.loads(line) for line in process.stdout.splitlines()]


def results(row):
    return [int(row[name]) for name in ("white", "draws", "black")]


def total(moves):
    return sum(map(sum, moves.values()))


def test_every_position_of_the_book_from_stdin(run, folder, expected):
    fens = "".join(board.fen(en_passant="fen") + "\n" for board, _ in expected.values())
    answers = json_lines(run("query", "-", "--from", folder, "--format", "json", stdin=fens))
    assert len(answers) == len(expected) > 500
    for answer, (key, (board, moves)) in zip(answers, expected.items(), strict=True):
        assert (int(answer["key"], 16), sum(results(answer))) == (key, total(moves))
        found = {(row["uci"], row["san"]): results(row) for row in answer["moves"]}
        assert found == {(move.uci(), board.san(move)): counts for move, counts in moves.items() if move}
        games = [sum(results(row)) for row in answer["moves"]]
        assert games == sorted(games, reverse=True)

    rows = csv.DictReader(io.StringIO(run("query", "--from", folder, "--format", "csv", stdin=fens).stdout))
    assert {(int(row["key"], 16), row["uci"]): results(row) for row in rows} == {
        (key, move.uci() if move else ""): counts
        for key, (_, moves) in expected.items()
        for move, counts in moves.items()
    }


def polyglot(run, folder, path, expected, *options):
    """Each position's moves and weights, as python-chess reads them."""
    run("polyglot", "--from", folder, "-o", path, *options)
    with chess.polyglot.open_reader(path) as reader:
        entries = {key: {it.move: it.weight for it in reader.find_all(board)} for key, (board, _) in expected.items()}
        assert sum(map(len, entries.values())) == len(reader)
        assert [entry.key for entry in reader] == sorted(entry.key for entry in reader)
        assert any(it.raw_move == chess.E1 << 6 | chess.H1 for it in reader) == ("black" not in options)
    return {key: moves for key, moves in entries.items() if moves}


def test_python_chess_finds_the_same_moves_in_the_polyglot_file(run, folder, expected, tmp_path):
    wanted = {
        key: {move: sum(counts) for move, counts in moves.items() if move} for key, (_, moves) in expected.items()
    }
    assert polyglot(run, folder, tmp_path / "book.bin", expected) == {key: it for key, it in wanted.items() if it}


def test_polyglot_limits(run, folder, expected, tmp_path):
    level, near = [chess.Board()], set()
    for _ in range(6):
        level = [board for board in level if key_of(board) in expected and key_of(board) not in near]
        near.update(map(key_of, level))
        parents, level = level, []
        for board in parents:
            for move in filter(None, expected[key_of(board)][1]):
                level.append(board.copy())
                level[-1].push(move)
    wanted = defaultdict(dict)
    for key in near:
        board, moves = expected[key]
        for move, (white, draws, black) in moves.items():
            games, points = white + draws + black, 2 * black + draws
            if move and not board.turn and games >= 2 and 10 * games >= total(moves) and 100 * points >= 80 * games:
                wanted[key][move] = points
    options = [
        "--color",
        "black",
        "--max-ply",
        "6",
        "--min-games",
        "2",
        "--min-share",
        "10",
        "--min-score",
        "40",
        "--weight",
        "score",
    ]
    assert polyglot(run, folder, tmp_path / "black.bin", expected, *options) == wanted != {}


def test_top_lists_the_most_frequent_with_lines_that_lead_there(run, folder, expected):
    rows = json_lines(run("top", "-n", "100000", "--from", folder, "--format", "json"))
    order = sorted(expected, key=lambda key: (-total(expected[key][1]), key))
    assert [(int(row["key"], 16), sum(results(row))) for row in rows] == [
        (key, total(expected[key][1])) for key in order
    ]
    reached = [row for row in rows if row["line"] is not None]
    for row in reached:
        board = chess.pgn.read_game(io.StringIO(row["line"] + " *")).end().board()
        assert key_of(board) == key_of(chess.Board(row["fen"])) == int(row["key"], 16)
    assert all(row["example"]["label"].startswith("https://") for row in rows)

    children = {key_of(chess.Board())}
    for row in reached:
        board, moves = expected[int(row["key"], 16)]
        for move in filter(None, moves):
            board.push(move)
            children.add(key_of(board))
            board.pop()
    assert len(reached) == len(children & expected.keys()) < len(rows)


def test_top_at_a_ply_as_epd(run, archive, folder, expected):
    lines = Counter(" ".join(move.uci() for move in list(game.mainline_moves())[:2]) for game in games_of(archive))
    epds = run("top", "--ply", "2", "-n", "3", "--from", folder, "--format", "epd").stdout.splitlines()
    for epd, (line, _) in zip(epds, lines.most_common(3), strict=True):
        board, operations = chess.Board.from_epd(epd)
        assert operations["c1"] == chess.Board().variation_san(map(chess.Move.from_uci, line.split()))
        assert (operations["c0"], board.fullmove_number) == (f"{total(expected[key_of(board)][1])} games", 2)


def test_where_games_left_the_book(run, shared, folder, expected):
    others = shared / "games/lichess-2025-05.pgn.zst"
    rows = json_lines(run("query", others, "--from", folder, "--format", "json"))
    for row, game in zip(rows, games_of(others), strict=True):
        board, left_with = chess.Board(), None
        for move in game.mainline_moves():
            san = board.san_and_push(move)
            if key_of(board) not in expected:
                left_with = san
                board.pop()
                break
        assert (row["white"], row["plies_in_book"], row["left_with"]) == (game.headers["White"], board.ply(), left_with)
        assert row["games"] == total(expected[key_of(board)][1])


def test_every_listed_opening_gets_its_name(run, shared, tmp_path):
    run("book", shared / "games/masters.pgn.zst", "--first", "2000", "--out", tmp_path)
    listed = {}
    for path in sorted((shared / "reference/openings").glob("*.tsv")):
        for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t"):
            board = chess.pgn.read_game(io.StringIO(row["pgn"])).end().board()
            listed[board.epd()] = (board, row["pgn"], {"eco": row["eco"], "name": row["name"]})
    assert len(listed) == 3807
    questions = []
    for board, moves, name in listed.values():
        questions += [(moves, name), (board.fen(), name), (board.fen(en_passant="fen"), name)]
        for move in list(board.legal_moves)[:1]:
            board.push(move)
            questions.append((f"{moves} {move}", listed[board.epd()][2] if board.epd() in listed else name))
    lines = "\n".join(question for question, _ in questions)
    answers = json_lines(run("query", "-", "--from", tmp_path, "--format", "json", stdin=lines))
    assert [answer["opening"] for answer in answers] == [name for _, name in questions]
