"""Put the servers and the browser that the tests need under .tools, without root."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import rattler

from tests.servers import TOOLS

MOSQUITTO_PROGRAMS = ("mosquitto", "mosquitto_pub", "mosquitto_sub")
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

# Lists and caches of our own need no root. The update hooks would tidy the system's, so they are off.
PRIVATE_APT = """
Dir::State::Lists "{folder}/lists";
Dir::Cache "{folder}/cache";
Debug::NoLocking "true";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"""

# Debian 12 has no MicroPython for i386, so it comes from Debian 13, with its own C library.
I386_APT = """
APT::Architecture "i386";
APT::Architectures {{ "i386"; }};
Dir::Etc::SourceList "{sources}";
Dir::Etc::SourceParts "-";
Dir::State::Status "/dev/null";
"""
I386_STARTER = """#!/bin/sh
libraries="{prefix}/usr/lib/i386-linux-gnu"
exec "$libraries/ld-linux.so.2" --library-path "$libraries" "{prefix}/usr/bin/micropython" "$@"
"""
WITH_LIBRARIES = "install", "--download-only", "--no-install-recommends", "--yes"

# The unpacked browser must be told where its libraries and fonts are.
CHROMIUM_STARTER = """#!/bin/sh
prefix=$(dirname "$(readlink -f "$0")")/..
export LD_LIBRARY_PATH="{libraries}" FONTCONFIG_FILE="$prefix/fonts.conf"
exec "$prefix/usr/lib/chromium/chromium-headless-shell" "$@"
"""
FONTS = """<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
"""


async def fetch_from_conda(package: str, version: str, programs: list[str]) -> None:
    print(f"Fetching {package} from conda-forge", flush=True)
    records = await rattler.solve(
        ["conda-forge"], [f"{package} {version}"], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, TOOLS / package, show_progress=False)
    for program in programs:
        link(program, TOOLS / package)


def fetch_from_debian(prefix: Path, *request: str, settings: str = "") -> None:
    """Unpack the packages that an apt-get `request` downloads."""
    print(f"Fetching {request[-1]} with apt-get", file=sys.stderr)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "lists/partial").mkdir(parents=True)
        (folder / "cache/archives/partial").mkdir(parents=True)
        (folder / "apt.conf").write_text(PRIVATE_APT.format(folder=folder) + settings)
        run(folder, "apt-get", "-c", "apt.conf", "update")
        run(folder, "apt-get", "-c", "apt.conf", *request)
        for package in folder.glob("**/*.deb"):
            run(folder, "dpkg", "-x", str(package), str(prefix))


def fetch_chromium(prefix: Path) -> None:
    """With the libraries that this machine lacks."""
    fetch_from_debian(prefix, *WITH_LIBRARIES, CHROMIUMS[0])
    folders = sorted({library.parent.relative_to(prefix) for library in prefix.glob("**/lib*.so*")})
    starter = prefix / "bin" / CHROMIUMS[0]
    starter.parent.mkdir(exist_ok=True)
    starter.write_text(CHROMIUM_STARTER.format(libraries=":".join(f"$prefix/{path}" for path in folders)))
    starter.chmod(0o755)
    (prefix / "fonts.conf").write_text(FONTS)
    link(CHROMIUMS[0], prefix)


def fetch_32_bit_micropython(prefix: Path) -> Path:
    """On Debian for x86. It is older than the supported version, so only the memory benchmark uses it."""
    prefix.mkdir()
    listing = "apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"
    mirrors = [uri for uri in run(prefix, *listing).split() if uri.endswith("/debian/")]
    if not mirrors:
        sys.exit("The 32-bit MicroPython comes from Debian, and apt-get names no mirror of it.")
    sources, starter = prefix / "sources.list", prefix / "micropython"
    sources.write_text(f"deb {mirrors[0]} trixie main\n")
    fetch_from_debian(prefix, *WITH_LIBRARIES, "micropython", settings=I386_APT.format(sources=sources))
    starter.write_text(I386_STARTER.format(prefix=prefix))
    starter.chmod(0o755)
    return starter


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, CHROMIUMS)), None)


def run(folder: Path, *command: str) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"`{' '.join(command)}` failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def link(program: str, prefix: Path) -> None:
    target = next(prefix.glob(f"**/*bin/{program}"))
    shortcut = TOOLS / "bin" / program
    shortcut.unlink(missing_ok=True)
    shortcut.symlink_to(os.path.relpath(target, shortcut.parent))


def main() -> None:
    (TOOLS / "bin").mkdir(parents=True, exist_ok=True)

    if missing := [program for program in MOSQUITTO_PROGRAMS if not shutil.which(program)]:
        asyncio.run(fetch_from_conda("mosquitto", "2.0.*", missing))

    # A system's own MicroPython may be too old for asyncio over TLS.
    if not (TOOLS / "bin/micropython").exists():
        asyncio.run(fetch_from_conda("micropython", "1.29.*", ["micropython"]))

    if not shutil.which("apt-get"):
        print("No apt-get here: the tests need InfluxDB 1.x's influxd, nats-server and chromium on PATH.")
        return
    if not shutil.which("influxd"):
        fetch_from_debian(TOOLS / "influxdb", "download", "influxdb")
        link("influxd", TOOLS / "influxdb")
    if not shutil.which("nats-server"):
        fetch_from_debian(TOOLS / "nats", "download", "nats-server")
        link("nats-server", TOOLS / "nats")
    if not find_chromium():
        fetch_chromium(TOOLS / "chromium")


if __name__ == "__main__":
    main()
