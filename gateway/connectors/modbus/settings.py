"""The settings of a Modbus line or server, and the register maps of its units."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, StringConstraints, model_validator

from gateway.config.section import Section
from gateway.connectors.serial.settings import Line, PortPath
from gateway.connectors.sources import LAYOUTS, DeviceName, Value
from gateway.model.wording import text

Word = Annotated[int, Field(ge=0, le=0xFFFF)]
UnitId = Annotated[int, Field(ge=1, le=255)]  # 0 is a broadcast, which nothing answers

LONGEST_LABEL = 63  # characters between the dots of a host's name
FUNCTION_OF_TABLE = {3: 4, 4: 3}  # a manual's 3xxxx are input registers, and its 4xxxx holding registers


def _check_labels(host: str) -> str:
    if max(map(len, host.split("."))) > LONGEST_LABEL:
        raise ValueError(text("invalid.form"))
    return host


Host = Annotated[str, StringConstraints(pattern=r"^[\w:%-]+(\.[\w:-]+)*$"), AfterValidator(_check_labels)]


class RegisterAddress(Section):
    """Either `address`, as on the wire, or `number`, as in manuals that count from 30001 and 40001."""

    function: Literal[1, 2, 3, 4] | None = None
    address: Word | None = None
    number: int | None = None

    def locate(self, usual_function: int = 3) -> tuple[int, int]:
        """The function and the address."""
        if self.number is None:
            return self.function or usual_function, self.address or 0
        table, count = divmod(self.number, 10_000 if self.number < 100_000 else 100_000)
        if table not in FUNCTION_OF_TABLE or not 1 <= count <= 0x10000:
            raise ValueError("`number` counts from 30001 or 40001. For any other, give `address`")
        return FUNCTION_OF_TABLE[table], count - 1

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if (self.address is None) == (self.number is None) or (self.number and self.function):
            raise ValueError("give either `address`, with `function` if it is not 3, or `number`")
        self.locate()
        return self


class Status(RegisterAddress):
    """The value counts only while this register's bits under `mask` equal `ok`."""

    mask: Word  # no default: with an alarm bit in it, gas would pass for a fault
    ok: Word = 0


class Register(RegisterAddress, Value):
    type: Literal["int16", "uint16", "int32", "uint32", "float32", "float64"] = "int16"
    word_order: Literal["big", "little"] = "big"
    byte_order: Literal["big", "little"] = "big"
    negative_from: PositiveFloat | None = None  # with 10000, 10250 means -250
    status: Status | None = None
    mask: PositiveInt | None = None  # the bits that raise a flag
    inverted: bool = False  # a flag that is raised at 0, as by a contact that opens

    @property
    def words(self) -> int:
        return LAYOUTS[self.type].size // 2

    @model_validator(mode="after")
    def _check_extent(self) -> Self:
        function, address = self.locate()
        if address + self.words > 0x10000 or (function < 3 and self.words > 1):
            raise ValueError(f"a {self.type} does not fit there")
        bits = 1 if function < 3 else 0 if self.type.startswith("float") else 16 * self.words
        if self.mask and self.mask >> bits:
            raise ValueError(text("invalid.modbus_mask", bits=bits))
        return self


class Transmitter(Section):
    unit_id: UnitId = 1
    warm_up: float = Field(default=120, ge=0, le=86_400)  # s in which a gas with no `status` cannot be 0
    values: dict[str, Register] = Field(min_length=1)


class BusSettings(Line):
    """A serial line at `port`, or a TCP server at `host`."""

    port: PortPath | None = None
    echo: bool = False  # the adapter hears its own requests
    host: Host | None = None
    tcp_port: int = Field(default=502, ge=1, le=0xFFFF)
    rtu_over_tcp: bool = False
    every: float = Field(default=2, ge=0.05, le=3600)
    timeout: float = Field(default=1, ge=0.05, le=30)
    pause: float = Field(default=0.05, ge=0, le=5)
    devices: dict[DeviceName, Transmitter] = {}

    @model_validator(mode="after")
    def _check_link(self) -> Self:
        if (self.port is None) == (self.host is None):
            raise ValueError("give either `port` for RTU or `host` for TCP")
        if self.host and self.host.count(":") == 1:
            raise ValueError("give the host's port as `tcp_port`")
        return self
