"""Asks a board what it is before anything is copied to it, and refuses one that cannot run the firmware."""

import ast
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from gateway.model.errors import InputError
from gateway.provisioning.hardware import PSRAM_PINS, STRAPPING_PINS, TWO_WAY_PINS, wired_pins

MICROPYTHON = (1, 29)
BYTECODE = 6  # the version of the .mpy files
LEAST_MEMORY = 1_000_000  # bytes; without PSRAM a board has under 200 KB
ANSWER_WITHIN = 60.0  # s
SUPPORTED = "a classic ESP32 with PSRAM, such as a WROVER, and MicroPython's ESP32_GENERIC-SPIRAM build"
# Its first step lengthens the watchdog of whatever ran before. Free memory counts what the heap may grow by.
QUESTION = """\
import gc, machine, sys
machine.WDT(timeout=600000)
about = sys.implementation
print((about._machine, about.version[:2], about._mpy & 255, gc.mem_free() + gc.mem_alloc()))
"""


def mpremote(port: str) -> list[str]:
    """`resume` leaves out the soft reset, which a hard one at the end makes needless."""
    device = str(Path(port).absolute()) if Path(port).exists() else port
    return [sys.executable, "-m", "mpremote", "connect", device, "resume"]


def check_pins(config: dict[str, Any]) -> list[str]:
    """Refuses a stored pin that no supported board has, and gives a notice for each that is only unwise."""
    name, wired = config["name"], wired_pins(config)
    if taken := [f"{use} on GPIO {pin}" for use, pin in wired.items() if pin in PSRAM_PINS]:
        raise InputError(
            f"{name} has {' and '.join(taken)}, but the firmware now needs a board with PSRAM, which takes "
            f"GPIO 16 and 17. Its present firmware keeps working. To upgrade, run `tunnelguard device remove "
            f"{name}`, add it again, and wire the new board to the pins that `device add` prints"
        )
    return [
        f"{name} keeps {use} on GPIO {pin}, which decides how the board boots. If it does not start or "
        f"cannot be flashed, rewire it to a free one of {', '.join(map(str, TWO_WAY_PINS))} and add it again."
        for use, pin in wired.items()
        if pin in STRAPPING_PINS
    ]


def check_board(port: str) -> None:
    try:
        answer = _run(port, "exec", QUESTION)
        model, version, bytecode, memory = ast.literal_eval(answer.strip().rpartition("\n")[2])
    except (subprocess.SubprocessError, SyntaxError, ValueError, TypeError):
        raise InputError(
            f"the board on {port} does not answer. Check the cable, that no other program has the port, "
            f"and that it is {SUPPORTED}"
        ) from None
    if not model.endswith(" ESP32"):
        fault = f"is a {model}"
    elif version < MICROPYTHON or bytecode != BYTECODE:
        fault = f"runs MicroPython {version[0]}.{version[1]}"
    elif memory < LEAST_MEMORY:
        fault = f"has only {memory // 1000} kB of memory, so it has no PSRAM or its build does not use it"
    else:
        return
    with suppress(subprocess.SubprocessError):  # or its watchdog restarts it
        _run(port, "reset")
    raise InputError(
        f"the board on {port} {fault}. Nothing on it was changed. The firmware needs {SUPPORTED}, "
        f"version {MICROPYTHON[0]}.{MICROPYTHON[1]}"
    )


def _run(port: str, *step: str) -> str:
    command = [*mpremote(port), *step]
    return subprocess.check_output(command, timeout=ANSWER_WITHIN, text=True, errors="replace")
