"""Headless Chromium for the tests of pages. Import both fixtures to use `visit`."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import chess
import pytest
from playwright.sync_api import expect, sync_playwright

# A slow machine is no failure.
PATIENCE_MS = int(os.environ.get("CHESSLAND_PATIENCE_MS", "30000"))
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(chromium):
    """Opens an address in a browser of its own. An error in any page's console fails the test."""
    errors, contexts = [], []

    def visit(address, width=1280, expected_errors=(), **options):
        def note(message):
            if message.type == "error" and not any(expected in message.text for expected in expected_errors):
                errors.append(message.text)

        contexts.append(chromium.new_context(viewport={"width": width, "height": 900}, **options))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        contexts[-1].on("console", note)
        contexts[-1].on("weberror", lambda error: errors.append(error.error))
        page = contexts[-1].new_page()
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert errors == [], errors


@contextmanager
def serving(binary, folder, *options, port=0):
    command = [binary, "serve", "--from", folder, "--port", str(port), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def new_tab(page, address):
    """Another tab of the same profile."""
    tab = page.context.new_page()
    tab.goto(address)
    return tab


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def expect_fit(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def center(page, square, white=True):
    board = page.locator(".stage cg-board")
    board.scroll_into_view_if_needed()
    box = board.bounding_box()
    file, rank = chess.square_file(chess.parse_square(square)), chess.square_rank(chess.parse_square(square))
    column, row = (file, 7 - rank) if white else (7 - file, rank)
    return box["x"] + (column + 0.5) * box["width"] / 8, box["y"] + (row + 0.5) * box["height"] / 8


def drag(page, uci, white=True):
    page.mouse.move(*center(page, uci[:2], white))
    page.mouse.down()
    page.mouse.move(*center(page, uci[2:4], white), steps=2)
    page.mouse.up()


def expect_plies(page, plies):
    expect(page.locator(".line button")).to_have_count(plies)
