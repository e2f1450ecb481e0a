"""Show it a task once in a browser, and it does it from then on.

The names below are the whole Python interface; see docs/python.md. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from understudy.app.api import list_runs, list_skills, run, run_async, run_each
    from understudy.core.errors import InputError, UnderstudyError
    from understudy.skills.runs import Result

__version__ = "0.1.0"
__all__ = ["InputError", "Result", "UnderstudyError", "list_runs", "list_skills", "run", "run_async", "run_each"]

_HOMES = {"InputError": "core.errors", "UnderstudyError": "core.errors", "Result": "skills.runs"}


def __getattr__(name: str) -> object:
    # Imported on first use, so that the command line starts without Playwright.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"understudy.{_HOMES.get(name, 'app.api')}"), name)
