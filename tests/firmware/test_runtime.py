"""Parts that the simulated board replaces or cannot reach, run on MicroPython's own."""

import subprocess
from datetime import UTC, datetime
from pathlib import Path

ROOT = Path(__file__).parents[2]

SEARCH = """
import asyncio, time
from firmware.runtime.background import Search

released = []

def scan():
    while not released:
        time.sleep_ms(1)
    return released

async def main():
    search = Search(scan)
    await asyncio.sleep(0.05)
    released.append("found")
    failing = Search(open, "no such file")
    print(await search.result(), await failing.result(), failing.error.errno)

asyncio.run(main())
"""

# The Unix port's TLS reads the computer's clock, so the dates that a board would set are only printed.
CALENDAR = """
import socket, sys, time
real = time

class time:
    gmtime = lambda seconds: real.gmtime(seconds + {epoch})

class machine:
    RTC = lambda: machine
    datetime = lambda date: print("%04d-%02d-%02d" % date[:3])

sys.modules.update(time=time, machine=machine)
from firmware.runtime.tls import Tls

tls = Tls("broker", {built})
for step in (
    lambda: None,
    lambda: tls.note_refusal("The certificate validity starts in the future"),
    lambda: tls.learn({built} + 365 * 86400),
):
    step()
    tls.secure(socket.socket())
tls = Tls("broker", {built})
tls.secure(socket.socket())
tls.note_refusal("The certificate validity has expired")
tls.secure(socket.socket())
"""

BUTTON = """
import sys

class machine:
    class Pin:
        IN = PULL_UP = IRQ_FALLING = level = 1
        __init__ = lambda *_: None
        value = lambda pin: pin.level
        irq = lambda _, handler, trigger: handlers.append(handler)

handlers, sys.modules["machine"] = [], machine
from firmware.wearable.button import SosButton

button = SosButton(32, 500)
for now, is_touched, machine.Pin.level in {looks}:
    if is_touched:
        handlers[0](None)
    if button.was_pressed(now):
        print(now)
"""

LINK = """
import asyncio, sys

class Anything:
    __getattr__ = lambda self, name: self
    __call__ = lambda self, *_, **__: self

class socket:
    AF_INET = 2
    getaddrinfo = lambda *_: print("look-up") or [(2, 0, 0, "", "address")]

sys.modules.update(machine=Anything(), network=Anything(), socket=socket)
from firmware.runtime import link

class Link(link.Link):
    async def _join(self):
        pass

    async def _connect(self):
        print("try")
        raise errors.pop()

errors, link.LONGEST_PAUSE_S, link.print = [SystemExit, OSError, MemoryError, OSError], 0, Anything()
config = {"wifi": {}, "broker": {"host": "broker", "port": 1, "tls": False}}
clock = Anything()
clock.now = lambda: 0
asyncio.run(Link(config, clock, Anything(), Anything(), None).run())
"""


def micropython(program: str, folder: Path) -> list[str]:
    command = ["micropython", "-c", f"import sys; sys.path.append({str(ROOT)!r})\n{program}"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.split()


def test_a_blocking_call_leaves_the_tasks_running(workshop):
    assert micropython(SEARCH, workshop.folder) == ["['found']", "[]", "2"]


def test_an_sos_within_a_stall_counts_once_and_a_knock_outside_one_does_not(tmp_path):
    knock, idle_stall, whole_press = [(40, 1, 0), (80, 0, 1)], [(2000, 0, 1)], [(4000, 1, 1), (4040, 0, 1)]
    begun_before, held_on = [(4080, 1, 0), (6000, 0, 1), (6040, 0, 1)], [(8000, 1, 0), (9000, 0, 0)]
    looks = knock + idle_stall + whole_press + begun_before + held_on
    assert micropython(BUTTON.format(looks=looks), tmp_path) == ["4000", "6000", "8000"]


def test_the_link_outlives_a_shortage_of_memory_and_seldom_waits_for_the_name_server(tmp_path):
    assert micropython(LINK, tmp_path) == ["look-up", "try", "try", "try", "look-up", "try"]


def test_the_calendar_is_set_for_tls_on_either_epoch_and_survives_a_reboot(workshop):
    workshop.authority("ca")
    built = int(datetime(2027, 1, 2, 12, tzinfo=UTC).timestamp())
    for epoch in (0, 946_684_800):
        (workshop.folder / "date.json").unlink(missing_ok=True)
        dates = micropython(CALENDAR.format(epoch=epoch, built=built), workshop.folder)
        assert dates == ["2027-01-02", "2027-02-01", "2028-01-02", "2028-01-02", "2027-01-02"]
