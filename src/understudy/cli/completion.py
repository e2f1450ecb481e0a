"""`understudy completion`: tab completion for shells."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from understudy.cli.base import common
from understudy.cli.terminal import Terminal

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@common
def completion(terminal: Terminal, shell: str) -> None:
    """Print the tab completion script for a shell.

    \b
    In ~/.bashrc:                   eval "$(understudy completion bash)"
    In ~/.zshrc:                    eval "$(understudy completion zsh)"
    In ~/.config/fish/config.fish:  understudy completion fish | source
    """
    root = click.get_current_context().find_root().command
    script = _SHELLS[shell](root, {}, "understudy", "_UNDERSTUDY_COMPLETE").source()
    terminal.result({"shell": shell, "script": script}, script)
