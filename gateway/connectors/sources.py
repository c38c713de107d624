"""What the settings and checks of the site's own equipment have in common."""

from struct import Struct
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, StringConstraints, model_validator

from gateway.config.section import PlainName, Section
from gateway.config.topic_filters import overlap
from gateway.connectors.connector import Checkup
from gateway.model.chainage import Chainage
from gateway.model.quantities import EMERGENCY_FLAGS, FLAGS, Quantity
from gateway.model.readings import Name
from gateway.model.topics import Topics
from gateway.model.units import UnitError, converter
from gateway.model.wording import text
from gateway.mqtt.connection import connect
from gateway.mqtt.login import broker_address

# With no colon in it, a source's name can be told from the device's name that follows it.
SourceName = Annotated[PlainName, StringConstraints(max_length=32)]


def _check_plus(name: str) -> str:
    """A name goes into the topic of a tag's orders. What is named by a chainage is fixed, and gets none."""
    if "+" in name and not Chainage.in_name(name):
        raise ValueError(text("invalid.characters", characters="/ + #"))
    return name


DeviceName = Annotated[Name, StringConstraints(pattern=r"^[^/#\x00-\x1f]+$"), AfterValidator(_check_plus)]

NumberType = Literal["int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64"]
LAYOUTS = {
    "int8": Struct(">b"),
    "uint8": Struct(">B"),
    "int16": Struct(">h"),
    "uint16": Struct(">H"),
    "int32": Struct(">i"),
    "uint32": Struct(">I"),
    "float32": Struct(">f"),
    "float64": Struct(">d"),
}


class Value(Section):
    """The number sent, times `scale`, plus `offset`, is in `unit`."""

    scale: float = 1
    offset: float = 0
    unit: str | None = None
    invalid: list[float] = []  # what the sensor sends in place of a measurement

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if not self.scale:
            raise ValueError("a scale of 0 would hide every value")
        return self


def validate_value(
    where: str, key: str, value: Value, states_its_unit: bool, quantities: dict[str, Quantity]
) -> None:
    if key in FLAGS:
        return
    if key not in quantities:
        known = ", ".join([*quantities, *EMERGENCY_FLAGS])
        raise ValueError(f"{where}: not one of {known}. Declare it under [quantities]")
    if value.unit is None and quantities[key].group == "gas" and not states_its_unit:
        raise ValueError(f"{where}: give the `unit` of a gas, since ppm, %vol and %LEL all look plausible")
    if value.unit is not None:
        try:
            converter(value.unit, key, quantities[key])
        except UnitError as error:
            raise ValueError(f"{where}.unit: {error}") from None


def validate_topic(where: str, topic: str, site: str) -> None:
    topics = Topics(site)
    ours = [topics.device("+", channel) for channel in ("up", "event", "down")]
    for own in [*ours, topics.alerts(), topics.inspection, topics.state, topics.gateway, topics.probe]:
        if overlap(topic, own):
            raise ValueError(f"{where}.topic: {topic} takes in the gateway's own {own}. Narrow it")


async def check_topics(checkup: Checkup, topics: list[str], what: str) -> str:
    login = checkup.site.broker
    if checkup.broker is None:
        reach = "" if login.user else ", which only this computer can reach"
        return f"{what} on the private broker{reach}"
    async with connect(broker_address(checkup.broker, login)) as connection:
        if topics:
            await connection.subscribe(*topics)
    return what
