"""What is soldered to a board. A mistake that would stop the firmware from starting is caught here."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from gateway.config.section import Section

Word = Annotated[int, Field(ge=0, le=0xFFFF)]

_BUSES = {"sda": 21, "scl": 22, "tx": 19, "rx": 18, "battery": 35}
PINS = {
    "wearable": _BUSES | {"sos": 32, "ok": 33, "vibration": 25, "buzzer": 26, "led": 27},
    "node": _BUSES | {"siren": 26, "led": 27},
}
SENSORS = {"wearable": ("pulse", "skin", "motion", "uwb", "battery"), "node": ("sht31", "sht4x", "battery")}
USUAL_SENSORS = {"wearable": ["pulse", "skin", "motion", "battery"], "node": ["sht31"]}

# Of the classic ESP32. The others serve its flash, its PSRAM and its console, or decide how it boots.
PSRAM_PINS = (16, 17)
STRAPPING_PINS = (0, 2, 5, 12, 15)
TWO_WAY_PINS = (4, 13, 14, 18, 19, 21, 22, 23, 25, 26, 27, 32, 33)
INPUT_PINS = (34, 35, 36, 39)  # these have no pull-up, so no button either
FIT_PINS = {"rx": TWO_WAY_PINS + INPUT_PINS, "battery": (32, 33, *INPUT_PINS)}  # Wi-Fi takes the other ADC


def wired_pins(config: dict[str, Any]) -> dict[str, int]:
    """Those of a device's pins that its firmware opens."""
    sensors = config["sensors"]
    is_used = {
        ("tx", "rx"): "uwb" in sensors or config["gas"],
        ("sda", "scl"): config["kind"] == "wearable" or {"sht31", "sht4x"} & set(sensors),
        ("battery",): "battery" in sensors,
    }
    idle = {name for names in is_used if not is_used[names] for name in names}
    return {name: pin for name, pin in config["pins"].items() if name not in idle}


class WiredTransmitter(Section):
    """One value in the registers of a Modbus instrument. The firmware has the defaults."""

    key: str
    unit: int | None = Field(default=None, ge=1, le=247)
    function: int | None = Field(default=None, ge=3, le=4)
    address: Word | None = Field(default=None, alias="register")
    type: Literal["uint16", "int16", "uint32", "int32", "float32", "sign10000"] | None = None
    word_order: Literal["big", "little"] | None = None
    scale: float | None = Field(default=None, gt=0)
    status_register: Word | None = None
    status_mask: Word | None = None
    status_ok: Word | None = None
    warm_up_s: NonNegativeFloat | None = None

    @model_validator(mode="after")
    def _check_status(self) -> Self:
        if self.status_register is not None and self.status_mask is None:
            raise ValueError("status_register needs a status_mask that leaves out the alarm bits")
        return self


class Hardware(Section):
    kind: Literal["wearable", "node"]
    pins: dict[str, int]
    sensors: list[str]
    gas: list[WiredTransmitter] = Field(max_length=8)

    @model_validator(mode="after")
    def _check_pins(self) -> Self:
        for name, pin in self.pins.items():
            if name not in PINS[self.kind]:
                raise ValueError(f"--pin {name}: a {self.kind} has {', '.join(PINS[self.kind])}")
            if pin not in (fit := FIT_PINS.get(name, TWO_WAY_PINS)):
                raise ValueError(f"--pin {name}={pin}: choose one of {', '.join(map(str, fit))}")
            if len(users := [user for user in self.pins if self.pins[user] == pin]) > 1:
                raise ValueError(f"--pin: {' and '.join(users)} are both on GPIO {pin}. Move one")
        return self

    @model_validator(mode="after")
    def _check_sensors(self) -> Self:
        for sensor in set(self.sensors) - set(SENSORS[self.kind]):
            raise ValueError(f"--sensors {sensor}: a {self.kind} takes {', '.join(SENSORS[self.kind])}")
        if self.gas and self.kind != "node":
            raise ValueError("--gas needs --kind node")
        keys = [transmitter.key for transmitter in self.gas]
        keys += [key for name in self.sensors if name.startswith("sht") for key in ("air_temp", "humidity")]
        for key in [key for key in keys if keys.count(key) > 1]:
            raise ValueError(f"two sensors would give {key}. A device reports one value of each quantity")
        sources = [(source.unit or 1, source.function or 3, source.address or 0) for source in self.gas]
        if len(set(sources)) < len(sources):
            raise ValueError("--gas: two transmitters have the same unit and register. Give each its own")
        if self.kind == "node" and not keys:
            raise ValueError("a node needs --sensors sht31, --sensors sht4x or --gas")
        return self
