"""`understudy --help` against an interpreter that only imports click."""

import asyncio
import shutil
import sys
from pathlib import Path

from measuring import compare, scratch_home


async def execute(*command: str) -> None:
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.DEVNULL)
    if await process.wait():
        raise SystemExit(f"{command[0]} failed")


async def main() -> bool:
    understudy = shutil.which("understudy", path=Path(sys.executable).parent) or "understudy"
    with scratch_home():
        return await compare(
            "understudy --help against import click",
            lambda: execute(understudy, "--help"),
            lambda: execute(sys.executable, "-c", "import click"),
            bar=3,
            rounds=30,
        )


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
