import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    assert program, "These tests need chromium on the PATH."
    # Playwright itself turns off the sandbox and Chromium's background networking.
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Open some text as a file, and fail if it meets an error or asks for anything but itself."""
    page = browser.new_page(viewport={"width": 1300, "height": 800})
    opened, requested, errors = [], [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def open_file(text, suffix=".html"):
        path = tmp_path / f"{len(opened)}{suffix}"
        path.write_text(text, encoding="utf-8")
        opened.append(path.as_uri())
        page.goto(opened[-1])
        return page

    yield open_file
    page.close()
    assert errors == []
    assert requested == opened
