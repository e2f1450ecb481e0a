def test_a_setting_can_be_set_read_and_unset(cli):
    assert cli("config", "--set", "run.patience=8").out == "run.patience = 8.0\n"
    assert cli("config", "get", "run.patience", "--json").last["value"] == 8
    assert cli("config", "unset", "run.patience").code == 0
    assert cli("config", "get", "run.patience").out == "5.0\n"


def test_the_list_describes_every_setting(cli):
    rows = cli("--json", "config", "--list").lines
    table = cli("config", "list").out
    assert "run.max_writes" in [row["key"] for row in rows]
    assert all(row["description"] and row["description"] in table for row in rows)


def test_text_survives_a_legacy_code_page(cli, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    cli("config", "set", "run.downloads", "~/下载")
    assert cli("config", "get", "run.downloads").out == "~/下载\n"


def test_a_value_is_required(cli):
    outcome = cli("config", "set", "run.patience")
    assert (outcome.code, outcome.out) == (2, "")
    assert "No value" in outcome.err


def test_the_path_is_in_the_home(cli, home):
    assert cli("config", "path").out == f"{home.path / 'config.toml'}\n"
