"""The versions of the gateway that are timed side by side, each in a folder of its own under .tools."""

import hashlib
import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

from benchmarks.report import Skipped
from compiling import toolchain
from compiling.extensions import PACKAGES, ROOT, build, listed_sources
from gateway.cli.terminal import notify
from tests.servers import TOOLS

RELEASED = "9041621"
HOME = TOOLS / "builds"


class Build(NamedTuple):
    name: str
    root: Path

    @property
    def env(self) -> dict[str, str]:
        """Start Python outside the checkout, since it looks in its working folder first."""
        return {"PYTHONPATH": f"{self.root}{os.pathsep}{ROOT}"}

    @contextmanager
    def inside(self) -> Iterator[Callable[..., Any]]:
        """Gives a way to call the functions of `benchmarks.inside` on this build's code."""
        command, pipe = [sys.executable, "-m", "benchmarks.inside"], subprocess.PIPE
        with subprocess.Popen(
            command, cwd=self.root, env=os.environ | self.env, stdin=pipe, stdout=pipe
        ) as run:

            def call(function: Callable[..., Any], *arguments: object) -> Any:
                pickle.dump((function.__name__, arguments), run.stdin)
                run.stdin.flush()
                return pickle.load(run.stdout)

            yield call


CHECKOUT = Build("This checkout", ROOT)


def released() -> Build:
    def extract(folder: Path) -> None:
        command = ["git", "archive", RELEASED, *PACKAGES]
        archive = subprocess.run(
            command, cwd=TOOLS.resolve().parent, capture_output=True
        )  # the checkout's top
        if archive.returncode:
            raise Skipped(f"commit {RELEASED} is not in this checkout's history. Try `git fetch --unshallow`")
        subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)

    return Build("Released", _made_once(RELEASED, extract))


def uncompiled() -> Build:
    return Build("Uncompiled", _made_once(f"uncompiled-{_digest()}", _copy_sources))


def compiled() -> Build:
    def make(folder: Path) -> None:
        if not toolchain.works():
            raise Skipped("compiling needs a C compiler and Python's headers. Leave it out with --builds")
        notify("Compiling")
        _copy_sources(folder)
        build(listed_sources(), HOME.resolve() / "work", folder)

    return Build("Compiled", _made_once(f"compiled-{_digest()}", make))


def chosen(names: list[str]) -> list[Build]:
    return [{"compiled": compiled, "uncompiled": uncompiled, "released": released}[name]() for name in names]


def _made_once(name: str, fill: Callable[[Path], None]) -> Path:
    folder = HOME.resolve() / name
    if not folder.exists():
        HOME.mkdir(parents=True, exist_ok=True)
        draft = Path(mkdtemp(dir=folder.parent))
        try:
            fill(draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        # So that no timing pays for bytecode.
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
    return folder


def _sources(packages: tuple[str, ...]) -> list[Path]:
    found = (path for package in packages for path in (ROOT / package).rglob("*"))
    return sorted(path for path in found if path.is_file() and path.suffix not in (".pyc", ".so"))


def _copy_sources(folder: Path) -> None:
    for path in _sources(PACKAGES):
        copy = folder / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)


def _digest() -> str:
    digest = hashlib.sha256(repr((sys.version, listed_sources())).encode())
    for path in _sources((*PACKAGES, "compiling")):
        digest.update(bytes(path.relative_to(ROOT)) + path.read_bytes())
    return digest.hexdigest()[:12]
