"""The C compiler that this Python names, or the one in `CC`."""

import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from pathlib import Path

FLAGS = [
    "-O2",
    "-fPIC",
    "-fwrapv",
    "-DNDEBUG",
    "-ffp-contract=off",  # a fused multiply and add, as on ARM, would round unlike Python
    "-fvisibility=hidden",  # makes the calls between modules direct
    "-fno-plt",  # and those into Python one jump shorter
    "-w",  # nobody can act on a warning about generated code
    *(f"-I{sysconfig.get_path(name)}" for name in ("include", "platinclude")),
]
_LINK_FLAGS = ["-bundle", "-undefined", "dynamic_lookup"] if sys.platform == "darwin" else ["-shared"]


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")


def compile_c(source: Path, target: Path, include: Iterable[str] = ()) -> None:
    folders = [f"-I{folder}" for folder in include]
    subprocess.run([*compiler(), *FLAGS, *folders, "-c", source, "-o", target], check=True)


def link(objects: Iterable[Path], target: Path) -> None:
    subprocess.run([*compiler(), *_LINK_FLAGS, *objects, "-lm", "-o", target], check=True)


def works() -> bool:
    """Whether there are a compiler, a linker and Python's headers."""
    with tempfile.TemporaryDirectory() as name:
        source, compiled, library = (Path(name, f"probe.{suffix}") for suffix in ("c", "o", "so"))
        source.write_text("#include <Python.h>\n")
        try:
            compile_c(source, compiled)
            link([compiled], library)
        except (OSError, subprocess.CalledProcessError):
            return False
    return True
