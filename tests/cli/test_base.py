import click
import pytest
from click.testing import CliRunner

from understudy.cli.base import Group, common


@click.group(cls=Group)
def things():
    pass


@things.command()
@click.argument("name")
@common
def show(terminal, name):
    terminal.result({"name": name, "yes": terminal.yes}, name)


@pytest.mark.parametrize(
    "spelling",
    ["show a --json --yes", "--show a --json --yes", "--inspect=a --yes --json", "--json --yes --show a"],
)
def test_every_spelling_reaches_the_same_command(spelling):
    assert CliRunner().invoke(things, spelling).stdout == '{"name": "a", "yes": true}\n'


def test_only_the_first_word_is_taken_for_a_verb():
    assert CliRunner().invoke(things, "show -- --show").stdout == "--show\n"


def test_a_synonym_needs_its_verb():
    assert CliRunner().invoke(things, "--uninstall a").exit_code == 2
