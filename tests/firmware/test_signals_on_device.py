"""What CPython hides: MicroPython itself, and the ESP32's 32-bit floats and 31-bit integers."""

import ast
import json
import struct
import subprocess
from math import dist
from pathlib import Path

import pytest

from simulators.chips import movement as m
from simulators.chips.light import Skin
from simulators.chips.trials import PulseInMotion, fall_times, pulse_rates
from tests.servers import TOOLS

ROOT = TOOLS.parent
RATES = (40, 77, 138, 200)
PRELUDE = "import asyncio, json\nfrom simulators.chips.trials import *\n"


def micropython(script, heap="400K"):
    """The value of the script's `main()`. The heap also holds the fake chips, and the compiler."""
    program = f"{PRELUDE}{script}\nprint(json.dumps(asyncio.run(main())))"
    command = [TOOLS / "bin" / "micropython", "-X", f"heapsize={heap}", "-c", program]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_pulse_under_micropython():
    *rates, noise = micropython(f"""
from simulators.chips.light import Skin
async def main():
    found = []
    for rate in {(*RATES, 0)}:
        found.append((await pulse_rates(Skin(rate, 91_000, 0.004, 60), 20))[12:])
    return found
""")
    assert rates == [[pytest.approx(rate, abs=3)] * 8 for rate in RATES]
    assert noise == [None] * 8


def test_falls_under_micropython():
    counts = micropython("""
from simulators.chips.movement import *
async def main():
    counts = []
    for act in (falling(), slumping(), walking(), climbing(), jumping(), hammering(), riding()):
        counts.append(len(await fall_times([(walking(), 6), (act, 16)], 91_000, 30)))
    return counts
""")
    assert counts == [1, 1, 0, 0, 0, 0, 0]


def test_the_other_drivers_under_micropython():
    values = micropython(
        """
from firmware.sensors import air, battery, gas, modbus, skin, uwb
from firmware.signals import dwm1001
from simulators.chips import buses, i2c, uart
async def main():
    timer, bus = Timer(), buses.FakeI2C(i2c.Max30205(36.5), i2c.Sht("sht4x", 25, 56.5))
    line = modbus.ModbusBus(buses.FakeUART(uart.ModbusUnit({0: 0x3333, 1: 0x41A7})))
    values = {
        "garbled": [dwm1001.parse_line(text) for text in (b"\\xff", b"DIST,2,AN0", b"POS,x,,,")],
    }
    for sensor in (
        skin.SkinTemperature(bus),
        air.AirSensor(bus, "sht4x"),
        battery.Battery(buses.FakeADC(3.84)),
        gas.GasTransmitter(line, {"key": "o2", "type": "float32", "word_order": "little"}),
        uwb.UwbPosition(buses.FakeUART(uart.Dwm1001(timer))),
    ):
        await sensor.start()
        await timer.run(sensor, 6)
        values.update(sensor.values())
    return values
""",
    )
    assert values.pop("garbled") == [None] * 3
    assert values.pop("position") == pytest.approx(312.5, abs=1)
    assert values == {"body_temp": 36.5, "air_temp": 25, "humidity": 56.5, "battery": 50, "o2": 20.9}


def narrow(value):
    if isinstance(value, float):
        return struct.unpack("f", struct.pack("f", value))[0]
    assert not isinstance(value, int) or abs(value) < 2**30, "the device would allocate this integer"
    return value


class Narrowing(ast.NodeTransformer):
    """Passes the result of each operation and call, and each variable read, through `narrow`."""

    def visit(self, node):
        node = self.generic_visit(node)
        is_read = isinstance(getattr(node, "ctx", None), ast.Load)
        if is_read or isinstance(node, ast.BinOp | ast.Call):
            return ast.Call(ast.Name("narrow", ast.Load()), [node], [])
        return node


def narrowed(name, *imported):
    """The module, with what it takes from the `imported` ones narrowed too."""
    path = Path(ROOT, "firmware", "signals", f"{name}.py")
    module = {"narrow": narrow}
    exec(
        compile(ast.fix_missing_locations(Narrowing().visit(ast.parse(path.read_text()))), path, "exec"),
        module,
    )
    for other in imported:
        module.update({key: value for key, value in other.items() if key in module and key[0] != "_"})
    return module


@pytest.fixture
def narrow_pulse(monkeypatch):
    spectrum = narrowed("spectrum")
    pulse = narrowed("pulse", spectrum, narrowed("pulse_rhythm"), narrowed("pulse_track", spectrum))
    monkeypatch.setattr("firmware.sensors.pulse.PulseFinder", pulse["PulseFinder"])


@pytest.mark.parametrize("rate", RATES)
async def test_pulse_in_narrow_numbers(rate, narrow_pulse):
    rates = await pulse_rates(Skin(rate, 92_000, 0.004, 60), 16)
    assert rates[12:] == [pytest.approx(rate, abs=3)] * 4


async def test_pulse_while_running_in_narrow_numbers(narrow_pulse):
    skin = Skin(135, 92_000)
    skin.sloshing = 0.004
    rates = await PulseInMotion(skin, m.Trunk(m.running())).rates(16)
    assert rates[12:] == [pytest.approx(135, abs=3)] * 4


async def test_the_wildest_movement_needs_no_long_integer(narrow_pulse):
    tag = PulseInMotion(Skin(0, 92_000), lambda time: (8, 8, 8) if time % 0.8 < 0.4 else (-8, -8, -8))
    assert set(await tag.rates(10)) == {None}


async def test_the_wildest_light_needs_no_long_integer(narrow_pulse):
    rates = await pulse_rates(lambda time: (261_000, 261_000) if time % 0.8 < 0.4 else (0, 21_000), 15)
    assert {round(rate) for rate in rates if rate} == {75}


async def test_falls_in_narrow_numbers(monkeypatch):
    falls = narrowed("falls")
    falls["MotionMeter"] = narrowed("motion")["MotionMeter"]
    monkeypatch.setattr("firmware.sensors.motion.FallDetector", falls["FallDetector"])
    acts = (m.falling(m.lying(20)), m.slumping(), m.walking(), m.climbing(), m.jumping(), m.hammering(1, 12))
    counts = [len(await fall_times([(m.walking(), 6), (act, 16)], 92_000, 30)) for act in acts]
    assert counts == [1, 1, 0, 0, 0, 0]


def test_position_in_narrow_numbers_far_from_the_portal():
    anchors = [(57_000.0 + 25 * i, 0.0, 2.5) for i in range(4)]
    ranges = [("0001", anchor, dist(anchor, (57_031.3, 2, 1))) for anchor in anchors]
    assert narrowed("position")["along_tunnel"](ranges) == pytest.approx(57_031.3, abs=0.05)


def test_late_modbus_replies_under_micropython():
    """One reply overtaken, then each reply one behind, then all well again."""
    overtaken, behind, well = micropython("""
from firmware.sensors import gas, modbus
from simulators.chips import buses, uart
class Late(uart.ModbusUnit):
    held, to_hold, is_behind = b"", 0, False
    def hear(self, data):
        reply = super().hear(data)
        if self.is_behind:
            reply, self.held = self.held, reply
        elif self.to_hold:
            reply, self.held, self.to_hold = b"", reply, 0
        elif data[1:4] == bytes((3, 0, 10)):
            reply, self.held = self.held + reply, b""
        return reply
async def main():
    unit = Late({0: 3, 10: 209})
    line = modbus.ModbusBus(buses.FakeUART(unit), 40)
    sensors = [gas.GasTransmitter(line, {"key": "v", "register": at, "warm_up_s": 0}) for at in (0, 10)]
    async def poll(rounds):
        found = []
        for sensor in sensors * rounds:
            try:
                await sensor.poll()
            except OSError:
                pass
            found.append(sensor.values()["v"])
        return found
    await poll(1)
    unit.to_hold = 1
    overtaken = await poll(1)
    unit.is_behind = True
    behind = await poll(2)
    unit.is_behind, unit.held = False, b""
    return overtaken, behind, (await poll(2))[2:]
""")
    assert (overtaken, behind, well) == ([3, 209], [None] * 4, [3, 209])
