import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from rich.panel import Panel

from understudy.cli.terminal import Terminal

HOSTILE = "[bold]a[/oops] :smile: \x1b[2J\x9b"
SHOWN = r"[bold]a[/oops] :smile: \x1b[2J\x9b"


@pytest.mark.parametrize("text", [HOSTILE, Terminal().table(["Name"], [[HOSTILE]]), Panel(HOSTILE)])
def test_text_is_never_markup_or_control_codes(capsys, text):
    Terminal().result({}, text)
    assert SHOWN in capsys.readouterr().out


def test_json_is_alone_on_standard_output(capsys):
    terminal = Terminal(json=True)
    terminal.say(HOSTILE)
    terminal.show("for people")
    terminal.result({"text": HOSTILE, "path": Path("a")}, "for people")
    out, err = capsys.readouterr()
    assert json.loads(out) == {"text": HOSTILE, "path": "a"}
    assert err == f"{SHOWN}\n"


def test_a_piped_table_keeps_long_cells_whole(capsys):
    Terminal().show(Terminal().table(["Path", "Size"], [["x" * 300, 1]]))
    assert "x" * 300 in capsys.readouterr().out


def test_nothing_waits_without_a_terminal():
    assert Terminal().confirm("Sure?", default=True) is False
    assert Terminal(yes=True).confirm("Sure?") is True
    assert Terminal().ask("Name?", default="Ada") == "Ada"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("question", "typed", "answer"),
    [
        ("confirm('Sure?')", "what\nY\n", "True"),
        ("confirm('Sure?', default=True)", "\n", "True"),
        ("confirm('Sure?', default=True)", "no\n", "False"),
        ("ask('Name?', 'Ada')", "\n", "Ada"),
        ("ask('Name?', 'Ada')", "Grace\n", "Grace"),
    ],
)
def test_a_person_is_asked_on_standard_error(question, typed, answer):
    keyboard, screen = os.openpty()
    os.write(keyboard, typed.encode())
    program = f"from understudy.cli.terminal import Terminal; print(Terminal().{question})"
    out = subprocess.check_output([sys.executable, "-c", program], stdin=screen, stderr=screen, text=True, timeout=60)
    os.close(keyboard)
    os.close(screen)
    assert out == f"{answer}\n"
