"""Hatchling's build hook: a wheel gets the compiled modules beside their sources, if they can be compiled.

`TUNNELGUARD_COMPILE=yes` makes a failure to compile an error, and `no` does not try.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

sys.path.insert(0, str(Path(__file__).parents[1]))  # Hatchling loads this file by its path

from compiling import toolchain
from compiling.extensions import build, listed_sources


def _choice() -> str:
    choice = os.environ.get("TUNNELGUARD_COMPILE") or "auto"
    if choice not in ("auto", "yes", "no"):
        raise ValueError(f"TUNNELGUARD_COMPILE must be auto, yes or no, not {choice!r}")
    return choice


def _should_compile() -> bool:
    return toolchain.works() if _choice() == "auto" else _choice() == "yes"


class CompileHook(BuildHookInterface):  # type: ignore[type-arg]
    _work: Path | None = None

    def dependencies(self) -> list[str]:
        return list(self.config["needs"]) if _should_compile() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # a binary would hide later edits of its source
            return
        if not _should_compile():
            self.app.display_warning("Not compiling: Tunnelguard will do the same work more slowly.")
            return
        self._work = Path(tempfile.mkdtemp())
        target = self._work / "wheel"
        try:
            built = build(listed_sources(), self._work, target)
        except (Exception, SystemExit) as error:  # mypyc exits on an error in the source
            if _choice() == "yes":
                raise
            self.app.display_warning(f"Compiling failed ({error}), so the wheel is plain Python.")
            return
        build_data["force_include"].update({str(path): path.relative_to(target).as_posix() for path in built})
        build_data["infer_tag"], build_data["pure_python"] = True, False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._work:
            shutil.rmtree(self._work)
