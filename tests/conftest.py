import re
import sys
from collections import defaultdict

import pytest
from hypothesis import settings
from support import ROOT, install, jdk_tool, lacking, shell, tool

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Of a long table of cases, every fourth is quick and the rest are among the long trials."""
    tables = defaultdict(list)
    for item in items:
        if not item.get_closest_marker("slow"):
            tables[item.nodeid.partition("[")[0]].append(item)
    for rows in (rows for rows in tables.values() if len(rows) >= 4):
        for row in set(rows) - set(rows[::4]):
            row.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    shell([sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT])
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def installed(wheel, tmp_path_factory):
    """The commands of an environment outside the checkout that has only the wheel."""
    return install(tmp_path_factory.mktemp("installed"), wheel)


@pytest.fixture(scope="session")
def jdk():
    """The major version of the one that the grader will use."""
    found = jdk_tool("javac") and shell([jdk_tool("javac"), "-version"], status=None).stdout
    return int(re.search(r"\d+", found)[0]) if found else lacking("a JDK")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)  # only against a hang, so that no test is timed
    path = tool("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser):
    errors = []

    def opened(address):
        page = browser.new_context().new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        return page

    yield opened
    assert errors == []
