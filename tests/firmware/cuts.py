"""Records each way of changing a tag's flash, then starts the tag from what a cut would have left."""

import json
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from simulators.board.power_cuts import Cut, Recording
from simulators.board.process import ACCESS_POINT
from tests.firmware.updating import IS_DEAF, WORKS, Depot, flash_by_usb

CHANGES = 5
RELEASED_MAIN = "from firmware.start import start\n\nstart()\n"
AS_RELEASED = f"""
for name, text in ("main.py", {RELEASED_MAIN!r}), ("access_points.txt", ""):
    with open(name, "w") as file:
        file.write(text)
"""


@dataclass
class Change:
    name: str
    recording: Recording
    wholes: list[dict[str, str]]  # the code and settings before it and after it; no mixture will do
    waiting: Callable[[Cut], list[tuple[int, int]]] = field(default=lambda cut: [])  # calls in flash by then


def record_changes(depot: Depot) -> Iterator[Change]:
    """Each goes on from the one before."""
    chip, board = depot.chip, depot.board

    def begin() -> dict[str, str]:
        chip.record()
        return _in_use(chip.files())

    def end(name: str, before: dict[str, str], **more) -> Change:
        board.power_off()
        return Change(name, chip.recording(), [before, _in_use(chip.files())], **more)

    before = begin()
    depot.power_on()
    places = {f"02:00:00:00:01:{n:02x}": {"position": 50.0 * n} for n in range(60)}
    depot.deliver(depot.settings(access_points=places))
    yield end("New settings", before)

    before = begin()
    depot.power_on()
    depot.deliver(code := depot.code(*WORKS))
    depot.install(code)
    depot.report()
    board.skip(61)
    board.wait_for_line("the new code is kept")
    yield end("New code, which is kept", before)

    before = begin()
    depot.power_on()
    depot.deliver(code := depot.code(*IS_DEAF))
    depot.install(code)
    board.press("sos")
    saved_after = len(chip.recording().writes)
    calls = _waiting_calls(depot)
    depot.run_until_it_stops()
    board.radio.in_range = {}
    depot.power_on()
    board.wait_for_line("no access point")
    board.radio.in_range = {ACCESS_POINT: -50}
    yield end(
        "New code, rolled back with an SOS waiting",
        before,
        waiting=lambda cut: calls * (cut.writes >= saved_after),
    )

    before = begin()
    flash_by_usb(chip, board.flash)
    yield end("USB, over updated code with an SOS waiting", before, waiting=lambda cut: calls)

    chip.run(AS_RELEASED)
    newer = shutil.copytree(board.flash, depot.folder / "newer")
    (newer / "firmware/start.mpy").write_bytes(depot.files_with(*WORKS)["start.mpy"])
    before = begin()
    flash_by_usb(chip, newer)
    yield end("USB, over the main.py of 0.1.0 with an SOS waiting", before, waiting=lambda cut: calls)


def come_back(depot: Depot, change: Change, cut: Cut) -> None:
    """With the SOS button held, until the gateway says that it has stored that call and any that waited."""
    board = depot.board
    depot.chip.image.write_bytes(change.recording.image(cut))
    board.console.clear()
    board.pressed.add("sos")
    try:
        depot.power_on()
        board.wait_for(lambda: _has_arrived(depot, change.waiting(cut)) or "link: deaf\n" in board.console)
        if "link: deaf\n" in board.console:
            depot.run_until_it_stops()
            depot.power_on()
            board.wait_for(lambda: _has_arrived(depot, change.waiting(cut)))
    finally:
        board.power_off()
        board.pressed.clear()
    assert _in_use(depot.chip.files()) in change.wholes, f"{change.name}: {cut} left a mixture"


def _has_arrived(depot: Depot, waiting: list[tuple[int, int]]) -> bool:
    calls = {(message["boot"], message["seq"]) for message in depot.heard("sos")}
    boots = {report["boot"] for report in depot.heard("running")}
    stored = {
        (boot, seq)
        for boot, seq in calls
        for confirmation in depot.heard("now")
        if confirmation["boot"] == boot and any(first <= seq <= last for first, last in confirmation["seq"])
    }
    return stored >= set(waiting) and any(boot in boots for boot, _ in stored)


def _waiting_calls(depot: Depot) -> list[tuple[int, int]]:
    calls = json.loads(depot.chip.run("print(open('emergencies.json').read())"))
    assert calls
    return [(call["boot"], call["seq"]) for call in calls]


def _in_use(files: dict[str, str]) -> dict[str, str]:
    wanted = ("firmware/", "settings.txt", "config.json")
    return {name: digest for name, digest in files.items() if name.startswith(wanted)}
