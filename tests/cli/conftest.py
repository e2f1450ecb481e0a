import pytest

from tests.rig.desk import configure, desk_at, virtual_screen
from tests.rig.skills import FORM, install


@pytest.fixture(scope="session")
async def desk(browser, tmp_path_factory):
    async with desk_at(browser.browser_type, tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture
def screen(isolated, monkeypatch):
    with virtual_screen() as display:
        monkeypatch.setenv("DISPLAY", display)
        yield


@pytest.fixture
def form(home, site):
    configure(home)
    site["/"] = FORM


@pytest.fixture
def task(form, home, site):
    return install(home, site.url)
