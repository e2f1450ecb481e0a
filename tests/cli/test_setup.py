import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


@pytest.fixture(autouse=True)
def no_model(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.fixture
def browser(cli):
    """Any program will do, and with one named no test can start an installation."""
    cli("config", "set", "browser.path", sys.executable)


@pytest.fixture
def broken_hub(monkeypatch):
    """The headers of each request to a hub that only fails."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.headers)
            self.send_error(503)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.delenv("HF_HUB_OFFLINE")
        yield requests
        server.shutdown()


def test_nothing_is_downloaded_without_agreement(cli, browser, broken_hub):
    outcome = cli("setup", "--json")
    assert (outcome.code, outcome.last["model"], broken_hub) == (0, "missing", [])


def test_a_failed_download_is_one_anonymous_attempt_and_a_warning(cli, browser, broken_hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    outcome = cli("setup", "--yes", "--json")
    assert (outcome.code, outcome.last["model"]) == (0, "missing")
    assert "could not be fetched" in outcome.err
    assert [headers["Authorization"] for headers in broken_hub] == [None]


def test_offline_mode_is_named_as_the_cause(cli, browser):
    assert "HF_HUB_OFFLINE" in cli("setup", "--yes").err


def test_a_disabled_model_is_not_offered(cli, browser):
    cli("config", "set", "meaning.enabled", "false")
    outcome = cli("setup", "--yes", "--json")
    assert (outcome.last["model"], outcome.err) == ("disabled", "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have browsers outside PATH")
def test_a_browser_is_announced_and_not_installed_without_agreement(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    outcome = cli("setup", "--json")
    assert (outcome.code, outcome.last["status"]) == (3, "halted")
    assert "chromium" in outcome.err
