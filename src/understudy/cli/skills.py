"""`understudy skills`."""

import click
import msgspec

from understudy.cli.base import Group, common
from understudy.cli.terminal import Terminal
from understudy.core.errors import NeedsPersonError, UnderstudyError
from understudy.core.home import Home
from understudy.core.store import Store
from understudy.skills import prose
from understudy.skills.library import Library
from understudy.skills.runs import Runs


@click.group(cls=Group)
def skills() -> None:
    """List, show and remove skills."""


@skills.command("list")
@common
def list_(terminal: Terminal) -> None:
    """List the skills, each with its last run."""
    home = Home.default()
    library, rows = Library(home), []
    with Store(home) as store:
        for name in library.names():
            last = next((run.status for run in Runs(home, store).recent(1, name)), None)
            try:
                skill = library.load(name)
            except UnderstudyError as error:
                terminal.result({"skill": name, "error": str(error)})
                rows.append((name, "unreadable", str(error)))
            else:
                goal = prose.with_names(skill.goal)
                terminal.result(
                    {"skill": name, "goal": goal, "params": [param.name for param in skill.params], "last_run": last}
                )
                rows.append((name, last or "never", goal))
    empty = "No skills yet. Teach one with `understudy teach record`, or see how with `understudy demo`."
    terminal.show(terminal.table(["Skill", "Last run", "Goal"], rows) if rows else empty)


@skills.command()
@click.argument("name")
@common
def show(terminal: Terminal, name: str) -> None:
    """Show a skill's task card."""
    library = Library(Home.default())
    skill, folder = library.load(name), library.folder(name)
    data = {
        "skill": name,
        "goal": prose.with_names(skill.goal),
        "params": [msgspec.structs.asdict(param) for param in skill.params],
        "outputs": skill.outputs,
        "steps": [prose.step_line(step) for step in skill.steps],
        "success": prose.outcome_words(skill.success),
        "path": folder,
    }
    terminal.result(data, f"{prose.card(skill)}\n\nFiles\n  {folder}")


@skills.command()
@click.argument("name")
@common
def remove(terminal: Terminal, name: str) -> None:
    """Remove a skill and its secrets. `undo` brings the skill back."""
    library = Library(Home.default())
    if name in library.names() and not terminal.confirm(f"Remove {name}?"):
        raise NeedsPersonError(f"{name} was not removed. Add --yes to remove it without being asked.")
    library.remove(name)
    terminal.result(
        {"status": "removed", "skill": name}, f"Removed {name}. `understudy undo` brings it back, less its secrets."
    )
