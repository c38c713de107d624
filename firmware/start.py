"""Starts the application that `config.json` names."""

import asyncio
import gc
import json
import sys
import time

import machine

from firmware import wiring

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.node.app import Node
    from firmware.wearable.app import Wearable

AFTER_A_CRASH_MS = 1000  # in which Ctrl-C can still stop a board that crashes at each start
AFTER_CTRL_C_MS = 600_000  # time for mpremote to copy new files
COLLECT_EVERY = 64_000  # bytes; sweeping megabytes of PSRAM at once would stall the sensors


def _create() -> "Wearable | Node":
    with open("config.json") as file:
        config = json.load(file)
    if config["kind"] == "wearable":
        from firmware.wearable.app import Wearable

        return Wearable(config, wiring.wearable_sensors)
    from firmware.node.app import Node

    return Node(config, wiring.node_sensors(config))


def _run_until_it_crashes() -> None:
    app = None
    try:
        app = _create()
        gc.threshold(COLLECT_EVERY)  # type: ignore[attr-defined]
        asyncio.run(app.device.run(app))
    except Exception as error:  # noqa: BLE001 - every crash is met alike
        sys.print_exception(error)  # type: ignore[attr-defined]
        if app:
            app.device.link.recovery.hand_over()
        time.sleep(AFTER_A_CRASH_MS / 1000)


def start() -> None:
    """A crash never reaches the prompt, where mpremote would start copying under a watchdog about to bite."""
    is_interrupted = False
    try:
        _run_until_it_crashes()
    except KeyboardInterrupt:
        is_interrupted = True
        machine.WDT(timeout=AFTER_CTRL_C_MS)  # it cannot be stopped, but it can be given another timeout
    finally:
        if not is_interrupted:
            machine.reset()
