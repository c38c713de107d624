"""From typed Python through mypyc and C to extension modules."""

import hashlib
import os
import re
import shutil
import sysconfig
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

from compiling import toolchain
from compiling.annotations import with_annotations_kept
from compiling.constructors import with_constructors

ROOT = Path(__file__).parents[1]
PACKAGES = ("detector", "firmware", "gateway", "simulators")
LIBRARY = "tunnelguard"
"""mypyc adds `__mypyc`. This library holds all the code, and each module is a stub that loads it."""


def listed_sources() -> list[str]:
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    sources: list[str] = settings["tool"]["tunnelguard"]["compiled"]
    return sources


def build(sources: list[str], work: Path, target: Path) -> list[Path]:
    """Write the extension modules under `target`, and return their paths. Reusing `work` saves time."""
    import setuptools  # noqa: F401  (mypyc looks for it among the loaded modules)
    from mypyc.build import mypycify

    if not all(source.startswith(("detector/", "gateway/")) for source in sources):
        raise ValueError(
            "only detector/ and gateway/ may be compiled: the firmware goes to devices as source"
        )
    # Only the compiled modules must type-check, so a build needs only the libraries that they import.
    options = ["--config-file=", "--follow-imports=silent", f"--cache-dir={work / 'mypy'}"]
    with chdir(_stage(sources, work / "source")):
        extensions = mypycify(
            [*options, *sources], multi_file=True, group_name=LIBRARY, target_dir=str(work / "c")
        )

    jobs = [(Path(source), extension) for extension in extensions for source in extension.sources]
    for source, _ in jobs:
        _refuse_unreadable_constants(source)
    jobs.sort(key=lambda job: -job[0].stat().st_size)  # the longest first, so that the cores end together
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = {source: pool.submit(_object, source, of.include_dirs) for source, of in jobs}

    built = []
    for extension in extensions:
        path = target / (extension.name.replace(".", "/") + sysconfig.get_config_var("EXT_SUFFIX"))
        path.parent.mkdir(parents=True, exist_ok=True)
        toolchain.link([objects[Path(source)].result() for source in extension.sources], path)
        built.append(path)
    return built


def _stage(sources: list[str], folder: Path) -> Path:
    """Lay out the packages as mypyc is to read them."""
    shutil.rmtree(folder, ignore_errors=True)
    for package in PACKAGES:
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    for source in sources:
        text = (folder / source).read_text(encoding="utf-8")
        (folder / source).write_text(with_annotations_kept(with_constructors(text)), encoding="utf-8")
    return folder


def _refuse_unreadable_constants(source: Path) -> None:
    """mypyc 2.5 gets its test for an unset tuple of floats backwards, which would show only at run time."""
    backwards = r'!= -113\S* && PyErr_Occurred.*\n.*"value for final name \\"(\w+)'
    if found := re.search(backwards, source.read_text(encoding="utf-8")):
        raise ValueError(
            f"mypyc cannot read {found[1]}. If it is a tuple, declare it Final[tuple[float, ...]]"
        )


def _object(source: Path, include: list[str]) -> Path:
    """Compile a C file, unless its object was made from the same text, headers and options."""
    headers = sorted(header for folder in include for header in Path(folder).glob("*.h"))
    digest = hashlib.sha256(repr([toolchain.compiler(), toolchain.FLAGS]).encode())
    for path in (source, *headers):
        digest.update(path.read_bytes())
    compiled, stamp = source.with_suffix(".o"), source.with_suffix(".sha256")
    if not stamp.exists() or stamp.read_bytes() != digest.digest():
        stamp.unlink(missing_ok=True)
        toolchain.compile_c(source, compiled, include)
        stamp.write_bytes(digest.digest())
    return compiled
