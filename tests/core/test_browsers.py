import sys

import pytest

from understudy.core.browsers import find_browser
from understudy.core.errors import InputError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems have browsers outside PATH")


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o700)
    return path


def test_the_setting_beats_an_installed_browser_which_beats_a_download(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    assert find_browser("") is None
    download = program(tmp_path / "chromium-1200/chrome-linux64/chrome")
    assert find_browser("") == download
    installed = program(tmp_path / "bin/microsoft-edge")
    assert find_browser("") == installed
    assert find_browser(str(download)) == download


def test_a_wrong_setting_is_not_papered_over(tmp_path):
    with pytest.raises(InputError, match=r"config unset browser\.path"):
        find_browser(str(tmp_path))
