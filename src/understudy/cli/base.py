"""What all commands share: the common flags, and the alias rule for verbs."""

from collections.abc import Callable
from functools import wraps
from itertools import takewhile
from typing import Any

import click

from understudy.cli.terminal import Terminal

_COMMON_FLAGS = ("--json", "--yes", "--debug")
_SYNONYMS = {"inspect": "show", "uninstall": "remove"}


class Group(click.Group):
    """Takes a verb spelled as a flag too (`skills --list`), and the common flags before the verb as well as after."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = list(takewhile(_COMMON_FLAGS.__contains__, args))
        rest = self._spell_verb(ctx, args[len(flags) :])
        if flags and not rest and not ctx.resilient_parsing:
            ctx.fail("Missing command.")
        return super().parse_args(ctx, rest[:1] + flags + rest[1:] if rest and not rest[0].startswith("-") else rest)

    def _spell_verb(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or not args[0].startswith("--"):
            return args
        word, equals, value = args[0].removeprefix("--").partition("=")
        for verb in (word, _SYNONYMS.get(word)):
            if verb and verb in self.list_commands(ctx):
                return [verb, value, *args[1:]] if equals else [verb, *args[1:]]
        return args


def common(command: Callable[..., None]) -> Callable[..., None]:
    """Add --json, --yes and --debug to a command, and pass it a `Terminal` as its first argument."""

    # `main` reads --debug itself, since a failure can come before the arguments are parsed.
    @click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
    @click.option("--yes", is_flag=True, help="Answer yes to questions, and take the defaults.")
    @click.option("--debug", is_flag=True, expose_value=False, help="Show the traceback of a failure.")
    @wraps(command)
    def with_terminal(*args: Any, as_json: bool, yes: bool, **options: Any) -> None:
        command(Terminal(json=as_json, yes=yes), *args, **options)

    return with_terminal
