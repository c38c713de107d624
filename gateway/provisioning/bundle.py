"""Compiles the firmware for one device, and copies it to a board."""

import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

from gateway.model.errors import InputError
from gateway.provisioning.board_check import mpremote
from gateway.provisioning.files import explaining, write_private
from gateway.provisioning.packages import (
    LOADER,
    SETTINGS_KEYS,
    code_package,
    compile_firmware,
    settings_package,
    to_json,
)
from gateway.provisioning.registry import CA_FILE, CONFIG_FILE

SETTINGS_FILE = "settings.txt"
BUILT = {"main.py", "firmware", CONFIG_FILE, CA_FILE, SETTINGS_FILE, "access_points.txt"}
STARTS = b"from firmware.start import start"  # the main.py of every build has this
COPY_WITHIN = 300.0  # s


def loader(step: str) -> str:
    """The boot loader's source, ending in a call of one of its functions."""
    return f"{LOADER.read_text('utf-8')}\n\n{step}()\n"


def build(config: dict[str, Any], authority: str | None, signer: str, out: Path) -> list[Path]:
    """Fill `out` with all that goes on the board, and give those files. `signer` is the site's public key."""
    compiled = compile_firmware()
    label = to_json({"id": code_package(compiled).id}).encode()
    fixed = {key: value for key, value in config.items() if key not in (*SETTINGS_KEYS, "access_points")}
    with explaining(out):
        out.mkdir(mode=0o700, parents=True, exist_ok=True)
        _clear(out)
        write_private(out / "main.py", loader("boot"))  # a board runs only a main.py that is source
        for name, content in (compiled | {"package.json": label}).items():
            path = out / "firmware" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        if authority:
            write_private(out / CA_FILE, authority)
        (out / SETTINGS_FILE).write_bytes(settings_package(config).data)
        write_private(out / CONFIG_FILE, to_json(fixed | {"built": int(time.time()), "signer": signer}))
    return sorted(path for path in out.rglob("*") if path.is_file())


def _clear(out: Path) -> None:
    """Deletes the folder only if it holds an earlier build."""
    found = {path.name for path in out.iterdir()}
    is_ours = "main.py" in found and STARTS in (out / "main.py").read_bytes()
    if found and not (is_ours and found <= BUILT):
        raise InputError(f"{out} holds other files. Give --out an empty or new folder")
    for name in found:
        if (out / name).is_dir():
            shutil.rmtree(out / name)
        else:
            (out / name).unlink()


def copy_to_board(bundle: Path, port: str) -> None:
    """mpremote shows its progress on standard error. The board then restarts."""
    names = sorted(path.name for path in bundle.iterdir())
    steps = ["exec", loader("before_copying"), "+"]
    steps += ["cp", "-r", *names, ":copying/", "+", "exec", "after_copying()", "+", "reset"]
    try:
        subprocess.run([*mpremote(port), *steps], cwd=bundle, stdout=2, check=True, timeout=COPY_WITHIN)
    except subprocess.SubprocessError:
        raise InputError(
            f"could not copy to the board on {port}. Check the "
            "cable, that it runs MicroPython, and that no other program has the port; then try again"
        ) from None
