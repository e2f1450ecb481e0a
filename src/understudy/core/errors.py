"""Failures that a person can act on. A message names the cause and the remedy, in one or two sentences."""

from collections.abc import Iterable


class UnderstudyError(Exception):
    """The work failed."""

    exit_code = 1


class InputError(UnderstudyError):
    """The command, or a file it was given, is wrong."""

    exit_code = 2


class NeedsPersonError(UnderstudyError):
    """The work halted, and only a person can take it further."""

    exit_code = 3


def suggestion(word: str, known: Iterable[str], otherwise: str) -> str:
    """The remedy for a mistyped name: the nearest known one, if any is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(word, list(known), n=1)
    return f"Did you mean `{nearest[0]}`?" if nearest else otherwise
