import sys

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail, null

from understudy.core.errors import UnderstudyError
from understudy.core.home import Home
from understudy.core.secrets import Secrets


class MemoryKeyring(KeyringBackend):
    priority = 1

    def __init__(self):
        self.entries = {}
        self.locked = False

    def unlocked(self):
        if self.locked:
            raise RuntimeError("locked")
        return self.entries

    def get_password(self, service, username):
        return self.unlocked().get((service, username))

    def set_password(self, service, username, password):
        self.unlocked()[service, username] = password

    def delete_password(self, service, username):
        del self.unlocked()[service, username]


@pytest.fixture(autouse=True)
def ring():
    keyring.set_keyring(memory := MemoryKeyring())
    yield memory
    keyring.set_keyring(fail.Keyring())


@pytest.mark.parametrize("stand_in", [fail.Keyring, null.Keyring])
def test_without_a_keyring_secrets_go_to_a_private_file(home, stand_in):
    keyring.set_keyring(stand_in())
    secrets = Secrets(home)
    secrets.set("password", "pässword")
    assert (secrets.backend, Secrets(home).get("password")) == ("file", "pässword")
    assert sys.platform == "win32" or secrets.path.stat().st_mode & 0o777 == 0o600
    secrets.delete("password")
    secrets.delete("password")
    assert secrets.get("password") is None


def test_a_keyring_keeps_homes_apart_and_leaves_no_file(home, tmp_path, ring):
    secrets = Secrets(home)
    secrets.set("password", "one")
    assert (secrets.get("password"), Secrets(Home(tmp_path)).get("password")) == ("one", None)
    assert not secrets.path.exists()
    secrets.delete("password")
    assert ring.entries == {}


def test_the_newest_value_wins_when_the_keyring_comes_and_goes(home, ring):
    secrets = Secrets(home)
    secrets.set("password", "one")
    ring.locked = True
    secrets.set("password", "two")
    ring.locked = False
    assert secrets.get("password") == "two"
    secrets.set("password", "three")
    assert secrets.get("password") == "three"
    assert "two" not in secrets.path.read_text()


@pytest.mark.parametrize(
    ("text", "cause"), [('{"version": 2}', "newer"), ("{", "damaged"), ('{"version": 1, "secrets": []}', "damaged")]
)
def test_a_file_that_cannot_be_read_is_left_untouched(home, text, cause):
    (home.folder() / "secrets.json").write_text(text)
    with pytest.raises(UnderstudyError, match=cause):
        Secrets(home).set("password", "one")
    assert Secrets(home).path.read_text() == text
