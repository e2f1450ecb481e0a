import pytest

from understudy.core.errors import InputError, UnderstudyError
from understudy.core.settings import Settings, all_settings, load_settings, set_setting, unset_setting


@pytest.fixture
def file(home):
    return home.folder() / "config.toml"


def test_reading_needs_no_home_and_makes_none(home):
    assert load_settings(home) == Settings()
    assert not home.path.exists()


@pytest.mark.parametrize(
    ("key", "typed", "meant"),
    [
        ("run.patience", "2", 2.0),
        ("run.max_writes", "0", 0),
        ("browser.sandbox", "false", False),
        ("browser.path", r"C:\new\chrome.exe", r"C:\new\chrome.exe"),
        ("run.downloads", "2024", "2024"),
        ("browser.arguments", '["--a=1,2", "--b"]', ["--a=1,2", "--b"]),
    ],
)
def test_a_typed_value_is_read_as_its_setting_needs(home, key, typed, meant):
    set_setting(home, key, typed)
    assert all_settings()[key].value_in(load_settings(home)) == meant


@pytest.mark.parametrize(
    ("key", "typed", "remedy"),
    [
        ("run.patience", "soon", "a number above 0"),
        ("run.timeout", "inf", "at most"),
        ("run.timeout", "nan", "a number"),
        ("keep.runs_days", "-1", "a whole number from 0"),
        ("meaning.enabled", "1", "true or false"),
        ("browser.arguments", "--lang=en", "a list of texts"),
        ("run.patiense", "1", "Did you mean `run.patience`"),
    ],
)
def test_a_bad_value_is_explained_and_not_stored(home, file, key, typed, remedy):
    with pytest.raises(InputError, match=remedy):
        set_setting(home, key, typed)
    assert not file.exists()


def test_a_change_keeps_comments_and_adds_the_version(home, file):
    file.write_text("[run]\n# Our server is slow.\ntimeout = 90\n", encoding="utf-8-sig")
    set_setting(home, "run.patience", "8")
    assert file.read_text().startswith("version = 1\n")
    assert "# Our server is slow.\ntimeout = 90\n" in file.read_text()
    assert (load_settings(home).run.timeout, load_settings(home).run.patience) == (90, 8)


@pytest.mark.parametrize(
    ("text", "key"),
    [("[run]\npatiense = 1", "run.patiense"), ("[run]\npatience = 'x'", "run.patience"), ("run = 0", "run")],
)
def test_a_mistake_in_the_file_is_named_and_can_be_unset(home, file, text, key):
    file.write_text(text)
    with pytest.raises(InputError, match=rf"`{key}` \(in .*config\.toml\)"):
        load_settings(home)
    unset_setting(home, key)
    assert load_settings(home) == Settings()


@pytest.mark.parametrize(("data", "cause"), [(b"version = 2", "newer"), (b"[run", "not valid"), (b"\xff", "not valid")])
def test_a_file_that_cannot_be_read_is_left_untouched(home, file, data, cause):
    file.write_bytes(data)
    with pytest.raises(UnderstudyError, match=cause):
        set_setting(home, "run.patience", "1")
    assert file.read_bytes() == data
