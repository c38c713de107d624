"""A gas transmitter, or any other Modbus instrument that holds a value in its registers."""

import struct
from math import isfinite

from firmware.sensors.sensor import Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.sensors.modbus import ModbusBus
    from firmware.sensors.sensor import Values

TYPES = {"uint16": ">H", "int16": ">h", "uint32": ">I", "int32": ">i", "float32": ">f", "sign10000": ">H"}
DEFAULTS = {
    "unit": 1,
    "function": 3,
    "register": 0,
    "type": "int16",  # a reading that drifts below zero must not become 65535
    "word_order": "big",
    "scale": 1,
    "status_register": None,
    "status_mask": 0xFFFF,
    "status_ok": 0,
    "warm_up_s": None,
}
WARM_UP_S = 120  # unless a status register tells


def decode(registers: bytes, kind: str, word_order: str = "big") -> float:
    if word_order == "little":
        registers = registers[2:] + registers[:2]
    value: float = struct.unpack(TYPES[kind], registers)[0]
    return 10000 - value if kind == "sign10000" and value >= 10000 else value


class GasTransmitter(Sensor):
    """`config` names the reading's `key`, and whatever else differs from `DEFAULTS`."""

    def __init__(self, bus: "ModbusBus", config: "dict[str, Any]") -> None:
        self._bus = bus
        self._config: dict[str, Any] = dict(DEFAULTS)
        self._config.update(config)
        self.name = config["key"]
        self.keys = (self.name,)
        if self._config["warm_up_s"] is None:
            self._config["warm_up_s"] = WARM_UP_S if self._config["status_register"] is None else 0
        self._warming_ms = 0
        self._has_missed = True

    async def start(self) -> None:
        """One missed poll is noise on the line. After two, it may have lost power."""
        if self._has_missed:
            self._warming_ms = 1000 * self._config["warm_up_s"]
        self._has_missed = True

    async def _measure(self) -> "Values":
        config = self._config
        registers = await self._read(config["register"], struct.calcsize(TYPES[config["type"]]) // 2)
        self._has_missed = False
        value = decode(registers, config["type"], config["word_order"]) * config["scale"]
        if self._warming_ms > 0:
            self._warming_ms -= self.period_ms
            if value <= 0:  # gas is believed even now
                return (None,)
        if config["status_register"] is not None:
            high, low = await self._read(config["status_register"], 1)
            if (high << 8 | low) & config["status_mask"] != config["status_ok"]:
                return (None,)
        return (round(value, 4) if isfinite(value) else None,)

    async def _read(self, register: int, count: int) -> bytes:
        return await self._bus.read(self._config["unit"], self._config["function"], register, count)
