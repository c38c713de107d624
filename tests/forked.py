"""Runs the `tunnelguard` command in a process forked from one that has done a gateway's imports.

Those take a second, which is most of what a test of a live gateway would cost.
"""

import multiprocessing
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from gateway.cli.main import main

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.preloaded"])


class Forked(psutil.Process):
    """Used as a `psutil.Popen` is."""

    def __init__(self, arguments: list[str], folder: Path, env: dict[str, str], log: Path) -> None:
        self._fork = _forks.Process(target=_run, args=(arguments, folder, env, log), daemon=True)
        self._fork.start()
        self._init(self._fork.pid, _ignore_nsp=True)  # as `psutil.Popen` does: it may have ended already

    @property
    def returncode(self) -> int | None:
        return self._fork.exitcode

    def poll(self) -> int | None:
        return self.returncode

    def send_signal(self, sig: int) -> None:
        with suppress(psutil.NoSuchProcess):  # it may have ended since `poll`
            super().send_signal(sig)

    def wait(self, timeout: float | None = None) -> int:
        self._fork.join(timeout)
        if self.returncode is None:
            raise psutil.TimeoutExpired(timeout, self.pid)
        return self.returncode


def _run(arguments: list[str], folder: Path, env: dict[str, str], log: Path) -> None:
    with log.open("ab") as output:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(output.fileno(), stream.fileno())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv = ["tunnelguard", *arguments]
    main()
