import sys

import pytest

from understudy.core.errors import InputError, UnderstudyError
from understudy.core.files import check_version, write_atomic
from understudy.core.home import Home

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and links")


@posix
def test_every_level_of_a_new_folder_is_private(home):
    folder = home.folder("runs", "a/b")
    assert folder == home.path / "runs/a/b"
    assert {path.stat().st_mode & 0o777 for path in (home.path, *home.path.rglob("*"))} == {0o700}


def test_the_home_defaults_to_a_folder_in_the_users_own(home, monkeypatch):
    monkeypatch.setenv("UNDERSTUDY_HOME", "")
    assert Home.default() == home


def test_a_home_that_is_a_file_is_explained(home):
    home.path.touch()
    with pytest.raises(UnderstudyError, match=r"a file is in the way.*UNDERSTUDY_HOME"):
        home.folder("runs")


@posix
def test_a_write_is_private_and_goes_through_a_link(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "link").symlink_to("real")
    write_atomic(tmp_path / "link", "né\n")
    assert (tmp_path / "real").read_bytes() == "né\n".encode()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(UnicodeError):
        write_atomic(tmp_path / "file", "\ud800")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_only_a_newer_format_is_refused():
    check_version(1, 2, "steps.yaml")
    check_version(2, 2, "steps.yaml")
    with pytest.raises(UnderstudyError, match=r"steps\.yaml was written by a newer Understudy"):
        check_version(3, 2, "steps.yaml")


@pytest.mark.parametrize("found", [None, "1", True, 1.0, -1])
def test_a_version_must_be_a_whole_number(found):
    with pytest.raises(InputError, match="no valid format version"):
        check_version(found, 1, "steps.yaml")
