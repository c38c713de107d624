"""Joins each sensor to its bus. A driver is imported only if it is used."""

import machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.sensors.sensor import Sensor


def _i2c(pins: dict[str, int]) -> "Any":
    return machine.I2C(0, sda=machine.Pin(pins["sda"]), scl=machine.Pin(pins["scl"]), freq=400_000)


def _uart(pins: dict[str, int], baud: int, parity: int | None = None) -> "Any":
    return machine.UART(2, baudrate=baud, parity=parity, tx=pins["tx"], rx=pins["rx"], rxbuf=512)


def _battery(config: "dict[str, Any]") -> "list[Sensor]":
    if "battery" not in config["sensors"]:
        return []
    from firmware.sensors.battery import Battery

    return [Battery(machine.ADC(machine.Pin(config["pins"]["battery"]), atten=machine.ADC.ATTN_11DB))]


def wearable_sensors(config: "dict[str, Any]", on_fall: "Callable[[], None]") -> "list[Sensor]":
    fitted, pins = config["sensors"], config["pins"]
    i2c, sensors, pulse = _i2c(pins), _battery(config), None
    if "pulse" in fitted:
        from firmware.sensors.pulse import Pulse

        pulse = Pulse(i2c)
        sensors.append(pulse)
    if "skin" in fitted:
        from firmware.sensors.skin import SkinTemperature

        sensors.append(SkinTemperature(i2c))
    if "motion" in fitted:
        from firmware.sensors.motion import Motion

        sensors.append(Motion(i2c, on_fall, pulse.may_be_worn, pulse.move) if pulse else Motion(i2c, on_fall))
    if "uwb" in fitted:
        from firmware.sensors.uwb import UwbPosition

        sensors.append(UwbPosition(_uart(pins, 115_200), config["uwb"]["axis"], config["uwb"]["offset"]))
    return sensors


def node_sensors(config: "dict[str, Any]") -> "list[Sensor]":
    pins, sensors, modbus = config["pins"], _battery(config), config["modbus"]
    for model in ("sht31", "sht4x"):
        if model in config["sensors"]:
            from firmware.sensors.air import AirSensor

            sensors.append(AirSensor(_i2c(pins), model))
    if config["gas"]:
        from firmware.sensors.gas import GasTransmitter
        from firmware.sensors.modbus import ModbusBus

        bus = ModbusBus(_uart(pins, modbus["baud"], {"even": 0, "odd": 1}.get(modbus["parity"])))
        sensors.extend(GasTransmitter(bus, transmitter) for transmitter in config["gas"])
    return sensors
