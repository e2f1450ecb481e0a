"""Make docs/images/demo.png from the pictures of a real run of the demo: `python scripts/demo_picture.py`."""

import os
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

from jinja2 import Template
from playwright.sync_api import sync_playwright

from understudy.core.browsers import find_browser

HERE = Path(__file__).resolve().parent
PICTURE = HERE.parent / "docs/images/demo.png"
WIDTH = 1400
MOST_BYTES = 250_000


def main() -> None:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        demo = [sys.executable, "-m", "understudy", "demo", "--headless"]
        subprocess.run(demo, env={**os.environ, "UNDERSTUDY_HOME": home}, check=True)
        page = playwright.chromium.launch(executable_path=find_browser("")).new_page()
        page.goto(Path(home, "demo/report.html").as_uri())
        taught, replayed = (page.locator(f"#stage-{number} .frame").first.inner_html() for number in (1, 4))
        layout = Template((HERE / "demo_picture.html").read_text("utf-8"))
        stylesheet = files("understudy.demo").joinpath("report.css").read_text("utf-8")
        page.goto("about:blank")
        page.set_viewport_size({"width": WIDTH, "height": 100})
        page.set_content(layout.render(taught=taught, replayed=replayed, stylesheet=stylesheet))
        picture = page.screenshot(full_page=True)
    if len(picture) > MOST_BYTES:
        sys.exit(f"The picture has {len(picture):,} bytes, and should have at most {MOST_BYTES:,}.")
    PICTURE.parent.mkdir(parents=True, exist_ok=True)
    PICTURE.write_bytes(picture)


if __name__ == "__main__":
    main()
