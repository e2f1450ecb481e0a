"""The one HTML file that tells the whole story."""

from collections.abc import Sequence
from datetime import datetime
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment

from understudy.core.files import write_atomic
from understudy.core.home import Home
from understudy.demo.stages import TITLES, Stage
from understudy.skills.report import picture_address

TEACH_COMMAND = 'understudy teach record my-task --url ADDRESS --goal "What you are about to do"'


def write_report(home: Home, stages: Sequence[Stage]) -> Path:
    here = files(__package__)
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["picture"] = picture_address
    environment.filters["link"] = lambda path: Path(path).relative_to(home.path).as_posix()
    text = environment.from_string(here.joinpath("report.html").read_text("utf-8")).render(
        stages=stages,
        titles=list(TITLES.values()),
        held=sum(not stage.trouble for stage in stages),
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M}",
        teach_command=TEACH_COMMAND,
        stylesheet=here.joinpath("report.css").read_text("utf-8"),
    )
    path = home.folder() / "report.html"
    write_atomic(path, text)
    return path
