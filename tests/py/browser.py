"""Headless Chromium for the tests of pages. Import both fixtures to use `visit`."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# A slow machine is no failure.
expect.set_options(timeout=30_000)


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
        page = contexts[-1].new_page()
        page.on("console", note)
        page.on("pageerror", errors.append)
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert errors == []
