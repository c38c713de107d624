"""Every setting, with its default. `template.toml` explains each to the user."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from detector.air import FAST_RISE
from detector.one_class import THRESHOLD
from gateway.config.areas import Refuge, WorkArea
from gateway.config.broker import Broker, IntakeLimits
from gateway.config.calibration import Calibration
from gateway.config.chainages import in_metres
from gateway.config.connector_sections import SECTIONS, parse_sections, validate_sections
from gateway.config.layout_check import check_layout
from gateway.config.limits import Limit, over_the_defaults
from gateway.config.named_shifts import NamedShifts
from gateway.config.network import Network
from gateway.config.quantities import OwnQuantity
from gateway.config.risk import Risk
from gateway.config.section import PlainName, RelativePath, Section
from gateway.config.settlement import Controls, ItemControls, Settlement
from gateway.config.shift import Alerts, Blasting, Shift
from gateway.config.stability import Stability
from gateway.config.storage import Storage
from gateway.config.ventilation import VentilationSettings
from gateway.config.web import Web
from gateway.config.wifi import WifiSettings
from gateway.model.events import Severity
from gateway.model.names import folded
from gateway.model.quantities import (
    ALARM_FLAGS,
    EMERGENCY_FLAGS,
    MONITORED,
    QUANTITIES,
    REPLACEABLE,
    Monitored,
    Quantity,
)
from gateway.model.readings import Name
from gateway.model.wording import text

Probability = Annotated[float, Field(gt=0, lt=1)]
QuantityKey = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]

# Keys of a reading, columns of a recording or the record, and tags in InfluxDB.
RESERVED_KEYS = {
    # Earlier releases let a site declare the others itself.
    *QUANTITIES.keys() - {*ALARM_FLAGS, *MONITORED, *REPLACEABLE},
    "settlement",
    *EMERGENCY_FLAGS,
    *("ts", "age_ms", "boot", "seq", "area", "received", "answered", "time", "device", "age", "site"),
    *("id", "rowid", "oid", "name", "zone", "score", "core_temp", "wbgt"),
}


class ModelPaths(Section):
    vitals: RelativePath | None = None
    air: RelativePath | None = None
    heat: RelativePath | None = None
    risk: RelativePath | None = None
    network: RelativePath | None = None


class Health(Section):
    model: Literal["personal", "paper"] = "personal"
    pulse_plus_age: float = Field(default=180, ge=150)
    high_pulse: float = Field(default=170, ge=100)
    high_pulse_hold: NonNegativeFloat = 300
    threshold: Probability = THRESHOLD


class Heat(Section):
    core_warning: float = Field(default=38.0, ge=37, le=42)
    core_critical: float = Field(default=38.5, ge=37, le=42)
    work_watts: float = Field(default=300, ge=100, le=1000)
    acclimatised: bool = True


class Air(Section):
    threshold: Probability = THRESHOLD
    fast_rise: PositiveFloat = FAST_RISE
    fire_temp: float = 57
    warn_ahead: float = Field(default=600, ge=0, le=1800)


class FixedDevice(Section):
    kind: Literal["tag", "node", "vehicle"] | None = None
    area: Name | None = None
    position: float | None = None
    reports_every: PositiveFloat | None = None


class Settings(Section):
    """Any other heading must be a connector's."""

    model_config = ConfigDict(extra="allow")

    site: Annotated[PlainName, StringConstraints(max_length=64)] = "main"
    zone_length: float = Field(default=50, ge=1)
    group_within: NonNegativeFloat = 150
    broker: Broker = Broker()
    intake: IntakeLimits = IntakeLimits()
    web: Web = Web()
    storage: Storage = Storage()
    models: ModelPaths = ModelPaths()
    health: Health = Health()
    heat: Heat = Heat()
    air: Air = Air()
    risk: Risk = Risk()
    network: Network = Network()
    settlement: Settlement = Settlement()
    convergence: ItemControls = ItemControls()
    wall_movement: ItemControls = ItemControls()
    strut_load: ItemControls = ItemControls()
    water_level: ItemControls = ItemControls()
    stability: Stability = Stability()
    alerts: Alerts = Alerts()
    shift: Shift = Shift()
    shifts: NamedShifts = {}
    blasting: Blasting = Blasting()
    calibration: Calibration = Calibration()
    ventilation: VentilationSettings = VentilationSettings()
    areas: dict[str, WorkArea] = {}
    refuges: dict[Name, Refuge] = {}
    quantities: dict[QuantityKey, OwnQuantity] = {}
    devices: dict[Name, FixedDevice] = {}
    wifi: WifiSettings = WifiSettings()
    limits: dict[str, Limit] = Field(default={}, validate_default=True)

    @property
    def connectors(self) -> dict[str, Any]:
        """The connectors' sections that the site has, by heading."""
        return self.model_extra or {}

    @property
    def connector_areas(self) -> list[str | None]:
        return [area for name, section in self.connectors.items() for area in SECTIONS[name].areas(section)]

    @property
    def vehicles(self) -> frozenset[str]:
        return frozenset(name for name, listed in self.devices.items() if listed.kind == "vehicle")

    @cached_property
    def all_quantities(self) -> dict[str, Quantity]:
        own = {key: each for key, each in self.quantities.items() if key not in ALARM_FLAGS}
        averaged = {
            key: replace(QUANTITIES[key], is_exposure=True)
            for limit in self.limits.values()
            if (key := limit.quantity) in QUANTITIES and QUANTITIES[key].group == "air"
            if limit.enabled and limit.spans_exposure
        }
        return QUANTITIES | averaged | {key: each.declare(key, self.limits) for key, each in own.items()}

    @cached_property
    def monitored(self) -> dict[str, Monitored]:
        return {key: each.monitored for key, each in self.all_quantities.items() if each.monitored}

    @cached_property
    def total_limits(self) -> dict[str, Limit]:
        """The limits that are the site's control value of a monitored item, which a point's own replaces."""
        return {
            key: limit
            for key, item in self.monitored.items()
            if (limit := self.limits.get(key)) and limit.quantity == key
            if not (item.from_first or limit.below or limit.first_level <= 0)
        }

    def item(self, quantity: str) -> ItemControls:
        section: ItemControls = getattr(self, quantity)
        return section

    def controls(
        self,
        point: str,
        area: str | None,
        quantity: str = "settlement",
        section: str | None = None,
        aliases: Iterable[str] = (),
    ) -> Controls:
        """`aliases` are wider names for the point, such as that of its inclinometer."""
        keys = dict.fromkeys(["settlement"] * MONITORED[quantity].is_deformation + [quantity])
        names = *aliases, point
        stated = [(self.total_limits.get(key), self.item(key).of(names, area, section)) for key in keys]
        controls = self.settlement.controls(quantity, stated)
        if not MONITORED[quantity].from_first:
            return controls
        return controls._replace(fixed=tuple(self.limits_on(quantity)))

    @cached_property
    def named_areas(self) -> frozenset[str]:
        """Folded. They are declared, or have control values of their own."""
        own = (name for key in self.monitored for name in self.item(key).areas)
        return frozenset(map(folded, (*self.areas, *own)))

    def total_rule(self, quantity: str) -> str:
        """The alert book's name for the rule that holds a point's total against its control value."""
        is_taken = MONITORED[quantity].from_first or quantity in self.limits.keys() - self.total_limits.keys()
        return f"limit:{quantity}/total" if is_taken else f"limit:{quantity}"

    @cached_property
    def plain_limits(self) -> dict[str, Limit]:
        """Those in force that are the same for every device."""
        return {
            name: each for name, each in self.limits.items() if each.enabled and name not in self.total_limits
        }

    def limits_on(self, quantity: str) -> list[Limit]:
        """The plain limits that one value can be held against, which an average cannot."""
        return [each for each in self.plain_limits.values() if each.quantity == quantity and not each.average]

    def levels_passed(self, quantity: str, value: float) -> list[Severity]:
        """Of `limits_on` it. One value does not show how long a level has held, so that is not asked."""
        size = self.all_quantities[quantity].size
        return [severity for limit in self.limits_on(quantity) for severity in limit.passed(size(value))]

    @cached_property
    def exposure_limits(self) -> dict[str, Limit]:
        """The averaged limits that follow each person through the air of the site."""
        return {
            name: each
            for name, each in self.plain_limits.items()
            if each.spans_exposure and self.all_quantities[each.quantity].is_exposure
        }

    @field_validator("limits", mode="before")
    @classmethod
    def _over_the_defaults(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, dict) or not all(isinstance(limit, dict) for limit in given.values()):
            return given
        return over_the_defaults(given, info.data.get("quantities", {}).keys() & REPLACEABLE)

    @model_validator(mode="after")
    def _check_quantities(self) -> Self:
        for key in self.quantities.keys() & RESERVED_KEYS:
            raise ValueError(f"quantities.{key}: that name is taken")
        limitable = {key for key, quantity in self.all_quantities.items() if quantity.takes_limits}
        for name, limit in self.limits.items():
            if limit.quantity not in limitable:
                raise ValueError(
                    f"limits.{name}: {limit.quantity!r} is not one of {', '.join(sorted(limitable))}. "
                    "Give `quantity`, or declare it under [quantities]"
                )
        gases = sorted(key for key, quantity in self.all_quantities.items() if quantity.gates_reentry)
        for key in set(self.blasting.reentry_gases) - set(gases):
            raise ValueError(f"blasting.reentry_gases: {key!r} is not one of {', '.join(gases)}")
        stated = self.network.evidence if "evidence" in self.network.model_fields_set else {}
        for node, evidence in stated.items():
            if evidence.share and evidence.quantity not in self.monitored:
                raise ValueError(text("network_setting.no_control", node=node))
            quantity = self.all_quantities.get(evidence.quantity)
            if not quantity or quantity.group != "ground":
                raise ValueError(f"network.evidence.{node}: {evidence.quantity!r} is not a ground quantity")
        return self

    @model_validator(mode="before")
    @classmethod
    def _parse_connectors(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, dict):
            return given
        given = in_metres(given)
        own = {key: value for key, value in given.items() if key in cls.model_fields}
        others = {key: value for key, value in given.items() if key not in own}
        return own | parse_sections(others, info.context) if others else own

    @model_validator(mode="after")
    def _check_layout(self) -> Self:
        check_layout(self.areas, self.refuges)
        self.ventilation.check({*self.areas, *(each.area or "" for each in self.devices.values())})
        return self

    @model_validator(mode="after")
    def _check_connectors(self) -> Self:
        validate_sections(self)
        return self
