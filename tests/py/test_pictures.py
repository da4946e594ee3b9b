"""The paper's table, the pictures as other programs read them, and the report in a real browser."""

# ruff: noqa: F811

import csv
import io
import re
import xml.etree.ElementTree as ET

import pandas
import polars
import pytest
from browser import chromium, visit  # noqa: F401

HOSTILE = """[White "<script>window.hacked = 1</script>"]
[Black "<img src=x onerror='window.hacked = 1'> & co"]
[Site "javascript:window.hacked = 1"]
[Result "1-0"]

1. e4 d5 2. exd5 1-0

[Site "https://example.org/?a=1&b=\\"><script>window.hacked=1</script>"]
[Result "0-1"]

1. f3 e5 2. g4 Qh4# 0-1
"""


@pytest.fixture
def paper(shared):
    return shared / "reference/paper-fates.csv"


def numbers(run, *args):
    rows = csv.DictReader(io.StringIO(run("heatmap", "--format", "csv", *args).stdout))
    return {(row["piece"], row["square"]): row for row in rows}


def survival(run, source):
    rates = {}
    for (piece, _), row in numbers(run, "--from", source, "-m", "survives").items():
        rates[piece] = rates.get(piece, 0) + float(row["value"] or 0)
    return rates


def test_the_papers_findings(run, paper, tmp_path, visit):
    run("report", "--from", paper, "-o", tmp_path / "paper.html")
    page = visit((tmp_path / "paper.html").as_uri())
    assert "506,000,416 games" in page.inner_text("h1")
    ranking = [text.split() for text in page.locator(".ranking li").all_inner_texts()]
    assert (len(ranking), ranking[0], ranking[-1]) == (32, ["h2", "pawn", "71.5%"], ["g1", "knight", "23.3%"])
    assert page.locator("#rarest tbody tr").first.inner_text().split() == ["f2", "pawn", "a7", "1,244"]


def test_the_dump_heads_are_within_five_points_of_the_paper(run, shared, paper, tmp_path):
    run("fates", *sorted(shared.glob("games/lichess-20*.zst")), "--out", tmp_path)
    ours, theirs = survival(run, tmp_path), survival(run, paper)
    assert len(ours) == 32
    assert ours == pytest.approx(theirs, abs=5)


def test_each_metric_and_a_difference_equal_pandas(run, shared, paper):
    def expected(path):
        table = pandas.read_csv(path).groupby(["piece", "square"])[["survived", "died"]].sum().loc["g8"]
        ends = table.survived + table.died
        shares = {"dies": table.died, "survives": table.survived, "ends": ends}
        return {name: 100 * part / ends.sum() for name, part in shares.items()} | {
            "survival": 100 * table.survived / ends
        }

    masters = shared / "expected/masters.fates.csv"
    for metric, values in expected(masters).items():
        for minus, wanted in ([[], values], [["--minus-from", paper], values - expected(paper)[metric]]):
            found = numbers(run, "g8", "--from", masters, "-m", metric, *minus)
            assert {square: float(row["value"]) for (_, square), row in found.items()} == pytest.approx(dict(wanted))


def test_tables_written_by_other_tools_draw_the_same(run, paper, tmp_path):
    table = pandas.read_csv(paper)
    table.astype({"piece": "category", "died": float}).to_parquet(tmp_path / "pandas.parquet")
    table.to_csv(tmp_path / "pandas.csv")
    polars.read_csv(paper).write_ipc(tmp_path / "polars.arrow")
    for path in sorted(tmp_path.iterdir()):
        assert numbers(run, "--from", path) == numbers(run, "--from", paper), path.name


def test_svg_is_well_formed_whatever_the_input_is_called(run, tmp_path):
    archive = tmp_path / "<b>&\x01.pgn"
    archive.write_text(HOSTILE)
    run("fates", archive, "--out", tmp_path)
    root = ET.fromstring(run("heatmap", "d7", "--from", tmp_path, "--format", "svg").stdout)
    assert any("2 games · <b>&\ufffd.pgn" in text for text in root.itertext())


@pytest.mark.parametrize("width, scheme", [(1280, "light"), (360, "dark")])
def test_report_of_everything(run, shared, tmp_path, visit, width, scheme):
    archive = shared / "games/lichess-2013-01.pgn.zst"
    run("fates", archive, "--detail", "--by", "speed", "--out", tmp_path)
    run("book", archive, "--out", tmp_path)
    run("tournament", "swarm", "huddle", "cccp", "--games", "4", "--out", tmp_path)
    run("report", "--from", tmp_path)
    page = visit((tmp_path / "report.html").as_uri(), width=width, color_scheme=scheme, offline=True)

    sections = [section.get_attribute("id") for section in page.locator("section").all()]
    assert sections == ["ranking", "maps", "by-speed", "rarest", "captures", "lifetimes", "book", "tournament"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    red = int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
    assert (red < 128) == (scheme == "dark")
    assert page.locator("#rarest a").first.get_attribute("href").startswith("https://lichess.org/")

    page.click(".picker [data-piece=c8]")
    page.click("[data-metric=danger]")
    assert page.inner_text("#map h3") == "Black's c8 bishop: where it is in danger"
    assert page.locator("#map .tiles .unreachable").count() == 32
    g4 = numbers(run, "c8", "--from", tmp_path, "-m", "danger")["c8", "g4"]
    page.hover("#map [data-square=g4]")
    assert page.inner_text(".readout") == f"g4: {int(g4['count']):,} deaths in {int(g4['total']):,} plies"


def test_tags_stay_text_in_the_report(run, tmp_path, visit):
    (tmp_path / "games.pgn").write_text(HOSTILE)
    run("fates", tmp_path / "games.pgn", "--out", tmp_path)
    run("report", "--from", tmp_path)
    page = visit((tmp_path / "report.html").as_uri())
    assert "<script>window.hacked = 1</script>" in page.inner_text("#rarest")
    assert page.evaluate("window.hacked") is None
    assert page.locator("main img, main script:not(#map-data)").count() == 0
    links = page.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))")
    assert all(link.startswith(("#", "https://example.org/")) for link in links)
