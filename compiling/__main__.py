"""Run a command in a compiled copy of this checkout: `python -m compiling pytest tests/monitor`.

The checkout itself never holds a binary, and the copy is made afresh for each run, so no edit can go unseen.
"""

import argparse
import os
import shutil
import sys
from pathlib import Path

from compiling import toolchain
from compiling.extensions import PACKAGES, ROOT, build, listed_sources

WORK = ROOT / "build"
COPY = WORK / "compiled"
FOLDERS = (*PACKAGES, "benchmarks", "compiling", "deploy", "docs", "tests")
NO_COMPILER = "Compiling needs a C compiler and Python's headers (on Debian, gcc and python3-dev)."


def copy_checkout(target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    for name in FOLDERS:
        shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("secrets"))
    for path in ROOT.iterdir():
        if path.is_file() and path.name not in (".git", "site.toml"):
            shutil.copy2(path, target)
    (ROOT / ".tools").mkdir(exist_ok=True)  # `make test` fills it meanwhile
    for name in (".tools", ".venv"):
        (target / name).symlink_to(ROOT / name)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m compiling", description=__doc__)
    parser.add_argument(
        "--only",
        action="append",
        metavar="PATH",
        help="compile only the listed files that start so; repeatable",
    )
    parser.add_argument("command", nargs=argparse.REMAINDER, help="with none, it only compiles")
    options = parser.parse_args()
    sources = [source for source in listed_sources() if source.startswith(tuple(options.only or [""]))]
    if not sources:
        parser.error("pyproject.toml lists no such file")

    copy_checkout(COPY)
    recordings = WORK / "shared"  # the tests and benchmarks look for them beside the checkout
    recordings.unlink(missing_ok=True)
    recordings.symlink_to(ROOT.parent / "shared")
    if toolchain.works():
        build(sources, WORK, COPY)
    elif os.environ.get("CI") == "true":
        sys.exit(NO_COMPILER)
    else:
        print(NO_COMPILER, "Going on with the sources.", file=sys.stderr)
    if options.command:
        os.chdir(COPY)
        os.execvpe(options.command[0], options.command, os.environ | {"PYTHONPATH": str(COPY)})


if __name__ == "__main__":
    main()
