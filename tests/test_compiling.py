"""The compiled modules: that they do what their sources do, and how a wheel is built with or without them."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from compiling import toolchain
from compiling.extensions import PACKAGES, listed_sources

ROOT = Path(__file__).parents[1]
PROJECT = (ROOT / "pyproject.toml").read_text("utf-8")
SAVED_CLASS = """
from dataclasses import dataclass, field

@dataclass(slots=True)
class Inner:
    level: float = 2.0

@dataclass(slots=True)
class Outer:
    time: float | None = None
    by_name: dict[str, Inner] = field(default_factory=dict)
"""
LOAD_IT = """
from pydantic import TypeAdapter
from detector import sample
loaded = TypeAdapter(sample.Outer).validate_json('{"time": -113, "by_name": {"a": {}, "b": {"level": -113}}}')
print(sample.__file__.endswith(".so"), loaded)
"""
LOADED = "Outer(time=-113.0, by_name={'a': Inner(level=2.0), 'b': Inner(level=-113.0)})"  # mypyc's "no value"

needs_compiler = pytest.mark.skipif(not toolchain.works(), reason="no C compiler, or no Python headers")


def python(*arguments, cwd=ROOT, **env):
    env = os.environ | {"PYTHONPATH": str(cwd), "PYTHONHASHSEED": "0", "TUNNELGUARD_COMPILE": ""} | env
    return subprocess.run([sys.executable, *arguments], cwd=cwd, env=env, capture_output=True, text=True)


def transcript(form):
    run = python("-m", "tests.worlds.transcript", form, "1")
    assert run.returncode == 0, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


def test_compiled_code_gives_the_alerts_orders_and_saved_state_of_its_source():
    is_compiled = any(ROOT.glob("*__mypyc*"))  # as under `make test`; a checkout has only the source
    compiled, source = transcript("compiled"), transcript("source")
    assert (compiled.pop(0), source.pop(0)) == (is_compiled, False)
    assert all(any(changes[part] for changes in source) for part in source[0])
    for ours, theirs in zip(compiled, source, strict=True):
        assert ours == theirs
    assert python("-m", "gateway", "--version").stdout.endswith("(compiled)\n") == is_compiled


def test_a_build_gets_the_tested_mypyc_and_each_library_that_compiled_code_imports():
    needs = tomllib.loads(PROJECT)["tool"]["hatch"]["build"]["targets"]["wheel"]["hooks"]["custom"]["needs"]
    assert needs[0] in (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    imported = set()
    for source in listed_sources():
        for node in ast.walk(ast.parse((ROOT / source).read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = (
                    [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
                )
                imported |= {name.partition(".")[0] for name in names}
    libraries = {name.partition("_")[0] for name in imported - sys.stdlib_module_names - set(PACKAGES)}
    assert libraries <= {re.split("[-=]", need)[0] for need in needs}


@pytest.fixture
def project(tmp_path):
    """This project's build, around one small module."""
    shutil.copytree(ROOT / "compiling", tmp_path / "compiling")
    for package in PACKAGES:
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").touch()
    (tmp_path / "README.md").touch()
    (tmp_path / "detector/sample.py").write_text(SAVED_CLASS)
    listing = re.sub(r"(?ms)^compiled = \[.*?^\]", 'compiled = ["detector/sample.py"]', PROJECT)
    (tmp_path / "pyproject.toml").write_text(listing, "utf-8")
    return tmp_path


def build_wheel(project, **env):
    return python("-c", "import hatchling.build as build; build.build_wheel('dist')", cwd=project, **env)


@pytest.mark.parametrize("compiler", [pytest.param("", marks=needs_compiler), "false", "no-such-compiler"])
def test_a_wheel_works_alike_with_and_without_a_compiler(project, compiler):
    built = build_wheel(project, CC=compiler)
    assert built.returncode == 0, built.stderr
    [wheel] = project.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(project / "installed")

    assert wheel.name.endswith("-py3-none-any.whl") == ("Not compiling" in built.stderr) == bool(compiler)
    assert python("-c", LOAD_IT, cwd=project / "installed").stdout == f"{not compiler} {LOADED}\n"


@needs_compiler
def test_code_that_does_not_compile_fails_a_build_that_must_compile(project):
    constant = "from typing import Final\nLIMITS: Final = (1.0, 2.0)\ndef low() -> float: return LIMITS[0]\n"
    (project / "detector/sample.py").write_text(constant)
    built = build_wheel(project, TUNNELGUARD_COMPILE="yes")
    assert built.returncode != 0 and "mypyc cannot read LIMITS" in built.stderr


@needs_compiler
def test_any_other_build_says_so_and_goes_on(project):
    (project / "detector/sample.py").write_text("def broken(:\n")
    built = build_wheel(project)
    assert "Compiling failed" in built.stderr and list(project.glob("dist/*-py3-none-any.whl"))
