"""`understudy login`."""

import asyncio

import click

from understudy.app.browser import Venue
from understudy.cli.attending import Narrator, until_finished
from understudy.cli.base import common
from understudy.cli.terminal import Terminal
from understudy.core.browsers import has_screen
from understudy.core.errors import InputError, UnderstudyError
from understudy.core.home import Home
from understudy.core.settings import load_settings
from understudy.skills.library import Library
from understudy.skills.sites import site_of, web_address
from understudy.surfaces.surface import Action, NotPerformedError


@click.command()
@click.argument("where", metavar="SKILL|URL")
@click.option("--account", default="", metavar="NAME", help="Keep this login apart from the site's others.")
@common
def login(terminal: Terminal, where: str, account: str) -> None:
    """Sign in to a site by hand, and keep the login for later runs."""
    home = Home.default()
    if any(mark in where for mark in ".:/"):
        address = web_address(where)
    else:
        skill = Library(home).load(where)
        address, account = skill.start, account or skill.account
    if not has_screen():
        raise InputError(
            "Signing in needs a screen, and there is none. Sign in on a desktop, and copy its logins folder here."
        )
    asyncio.run(_sign_in(terminal, home, address, account))
    terminal.result({"status": "done", "site": site_of(address)}, f"Kept the login for {site_of(address)}.")


async def _sign_in(terminal: Terminal, home: Home, address: str, account: str) -> None:
    async with Venue(visible=True, on_wait=Narrator(terminal).waiting).open(
        home, load_settings(home), address, account
    ) as surface:
        stopped = asyncio.Event()
        surface.tabs.attended = True
        surface.tabs.current.on("close", lambda _: stopped.set())
        try:
            await surface.perform(Action("open", values=[address]))
        except NotPerformedError as error:
            raise UnderstudyError(f"{error}. Check the address.") from error
        terminal.result({"status": "waiting"})
        terminal.say("Sign in in the browser, then press Enter here.")
        await until_finished(stopped)
