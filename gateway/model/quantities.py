"""What a reading can measure. Each quantity is declared here once, and the rest derives from it.

A new one also needs its label, `quantity.KEY`, in each language's `quantities.toml`.
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from math import inf
from typing import Any, Literal

from gateway.model.events import Severity
from gateway.model.wording import Words, text

Group = Literal["vital", "air", "gas", "alarm", "ground", "device"]
Direction = Literal["high", "low"]


@dataclass(frozen=True, slots=True)
class Monitored:
    """Makes a quantity a monitored item: it is followed point by point, for its total, rate and forecast."""

    ways: tuple[str, str]  # keys under `quantity` and `fast`, for a positive and for a negative movement
    is_deformation: bool = False  # in mm, and with settlement's control values until it has its own
    from_first: bool = False  # its total is the change since its first reading
    has_depth: bool = False

    def way(self, movement: float) -> str:
        return self.ways[movement < 0]


@dataclass(frozen=True, slots=True)
class Quantity:
    """A value outside `low`..`high` is stored, but it says that the sensor is broken."""

    key: str
    unit: str
    group: Group  # sets the kind of its alerts
    low: float = -inf
    high: float = inf
    _: KW_ONLY
    worse: Direction = "high"  # which of two values is shown as the worse
    opposite: str | None = None  # the label's key for negative values, if they count by their size
    # The limits that a site starts with, by name, as in `site.toml`. docs/operate/limits.md has the sources.
    limits: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, compare=False)
    takes_limits: bool = True
    is_switch: bool = False  # true while something runs. Unlike a flag, it is no alarm
    advice: str | None = None  # the keys `advice.NAME.SEVERITY`, if not those of its group
    alert_kind: str | None = None  # if not that of its group
    is_blast_fume: bool = False  # expected after a blast, so only an advisory while nobody is there
    gates_reentry: bool = False  # there is no all-clear while it is past a limit
    is_tested_at_face: bool = False  # by default, re-entry after a blast needs a value from the face
    finest_by_hand: float = 0.0  # a smaller hand-held value, other than 0, was read in another unit
    is_exposure: bool = False  # reports add it up for each person
    is_essential: bool = False  # a failed sensor is a warning, as for every gas, vital sign and ground value
    molar_mass: float | None = None  # g/mol, to convert from mg/m³
    explosive_limits: tuple[float, ...] = ()  # % by volume, as various standards have it, to convert %LEL
    unit_spellings: tuple[str, ...] = ()
    column_names: tuple[str, ...] = ()  # other headings for it in a recording
    monitored: Monitored | None = None
    # A site's own words, which are not translated.
    own_label: str | None = None
    own_advice: Mapping[Severity, str] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> Words:
        return self.own_label or text(f"quantity.{self.key}")

    @property
    def is_flag(self) -> bool:
        """A detector's own verdict, true or false."""
        return self.group == "alarm"

    @property
    def label(self) -> str:
        """Its name in English."""
        return str(self.name)

    def action(self, severity: Severity) -> Words:
        """What to do when it is past a limit."""
        return self.own_advice.get(severity) or text(f"advice.{self.advice or self.group}.{severity}")

    def size(self, value: float) -> float:
        """What is held against a limit."""
        return abs(value) if self.opposite else value

    def worst(self, *values: float) -> float:
        return min(values) if self.worse == "low" else max(values)


def _gas(key: str, unit: str, low: float, **more: Any) -> Quantity:
    """A gas has no upper bound: past its sensor's range it is still gas. It may drift a little below zero."""
    return Quantity(key, unit, "gas", low, gates_reentry=True, is_exposure=True, **more)


def _alarm(key: str, alert_kind: str) -> Quantity:
    """A detector may report only a change, so one word from it raises the alert and one clears it."""
    limits = {key: {"critical": 1, "clear_after": 0}}
    return Quantity(
        key, "", "alarm", 0, 1, limits=limits, advice=key, alert_kind=alert_kind, gates_reentry=True
    )


_BUILT_IN = (
    Quantity(
        "body_temp", "°C", "vital", 5, 45,
        limits={"skin_hot": {"advisory": 37.3, "warning": 37.8, "critical": 39.5, "hold": 60, "margin": 0.2}},
        column_names=("体温",),
    ),
    Quantity(
        "heart_rate", "beats/min", "vital", 20, 250,
        limits={"pulse_low": {"below": True, "warning": 40, "critical": 30, "hold": 30, "margin": 5}},
        column_names=("心率",),
    ),
    Quantity("pulse_quality", "", "device", 0, 1),
    Quantity("motion", "g", "device", 0, 16, takes_limits=False),
    Quantity(
        "position", "m", "device", -10_000, 1_000_000,
        takes_limits=False, is_essential=True, column_names=("位置",),
    ),
    Quantity("battery", "%", "device", 0, 105, takes_limits=False, unit_spellings=("%EL",)),
    Quantity(
        "air_temp", "°C", "air", -44, 1200,
        limits={
            "air_hot": {"advisory": 28, "hold": 60, "margin": 0.5, "clear_after": 300},
            "air_cold": {"below": True, "advisory": 5, "hold": 60, "margin": 0.5},
        },
        advice="heat", is_blast_fume=True, is_essential=True, column_names=("气温",),
    ),
    Quantity(
        "humidity", "%", "air", 0, 105,
        limits={"air_damp": {"advisory": 90, "hold": 300, "margin": 3, "clear_after": 300}},
        advice="heat", is_blast_fume=True, unit_spellings=("%RH",), column_names=("湿度",),
    ),
    _gas(
        "o2", "%", -1,
        limits={
            "o2_low": {"below": True, "warning": 19.5, "critical": 18, "margin": 0.2},
            "o2_high": {"warning": 22, "margin": 0.2},
        },
        worse="low", is_blast_fume=True, is_tested_at_face=True, molar_mass=31.999,
    ),
    # Methane and hydrogen sulphide come from the ground, not from the charge, so they are no blast fumes.
    _gas(
        "ch4", "%", -0.5,
        limits={"ch4": {"warning": 0.5, "critical": 1.0, "margin": 0.05}},
        molar_mass=16.043, explosive_limits=(4.4, 5),
    ),
    _gas(
        "co", "ppm", -20,
        limits={
            "co": {"warning": 24, "critical": 100, "margin": 2},
            "co_8h": {"critical": 20, "average": 28_800, "margin": 1},
            "co_15min": {"warning": 100, "average": 900, "margin": 5},
        },
        is_blast_fume=True, is_tested_at_face=True, molar_mass=28.010,
    ),
    _gas(
        "co2", "ppm", -200,
        limits={
            "co2": {"warning": 5000, "critical": 30_000, "margin": 300},
            "co2_8h": {"warning": 5000, "average": 28_800, "margin": 250},
            "co2_15min": {"warning": 15_000, "average": 900, "margin": 750},
        },
        is_blast_fume=True, molar_mass=44.009, finest_by_hand=10,  # many detectors show it in %
    ),
    _gas(
        "h2s", "ppm", -5,
        limits={
            "h2s": {"warning": 5, "critical": 10, "margin": 0.5},
            "h2s_8h": {"warning": 5, "average": 28_800, "margin": 0.25},
            "h2s_15min": {"warning": 10, "average": 900, "margin": 0.5},
        },
        molar_mass=34.081,
    ),
    _gas(
        "no2", "ppm", -1,
        limits={
            "no2": {"warning": 1, "critical": 5, "margin": 0.1},
            "no2_8h": {"advisory": 0.5, "average": 28_800, "margin": 0.025},
            "no2_15min": {"advisory": 1, "average": 900, "margin": 0.05},
        },
        is_blast_fume=True, is_tested_at_face=True, molar_mass=46.006,
    ),
    _gas(
        "no", "ppm", -5,
        limits={
            "no": {"warning": 25, "critical": 100, "margin": 2},
            "no_8h": {"warning": 25, "average": 28_800, "margin": 0.1},
            "no_15min": {"advisory": 15, "average": 900, "margin": 0.75},
        },
        is_blast_fume=True, molar_mass=30.006,
    ),
    # The respirable fraction.
    Quantity(
        "dust", "mg/m³", "air", -1,
        limits={
            "dust_8h": {"warning": 4, "average": 28_800, "margin": 0.2},
            "dust_15min": {"advisory": 12, "average": 900, "margin": 0.6},
        },
        advice="dust", is_blast_fume=True, gates_reentry=True, is_exposure=True,
        column_names=("respirable_dust", "粉尘", "粉尘浓度", "呼吸性粉尘"),
    ),
    Quantity("fan", "", "air", 0, 1, worse="low", takes_limits=False, is_switch=True, column_names=("风机",)),
    # Negative where the air flows the wrong way.
    Quantity("air_speed", "m/s", "air", -60, 60, worse="low", column_names=("air_velocity", "风速")),
    _alarm("gas_alarm", "gas"),
    _alarm("fire_alarm", "air_anomaly"),
    Quantity(
        "settlement", "mm", "ground", -10_000, 10_000,
        limits={
            "settlement": {"advisory": 21, "warning": 25.5, "critical": 30, "margin": 1, "clear_after": 0},
        },
        opposite="heave", monitored=Monitored(("settlement", "heave"), is_deformation=True),
    ),
    Quantity(
        "convergence", "mm", "ground", -10_000, 10_000,
        opposite="divergence", monitored=Monitored(("convergence", "divergence"), is_deformation=True),
        column_names=("收敛", "周边收敛"),
    ),
    Quantity(
        "wall_movement", "mm", "ground", -10_000, 10_000,
        opposite="wall_outwards",
        monitored=Monitored(("wall_movement", "wall_outwards"), is_deformation=True, has_depth=True),
        column_names=("墙体位移",),
    ),
    Quantity(
        "strut_load", "kN", "ground", -100_000, 100_000,
        opposite="strut_tension", monitored=Monitored(("strut_load", "strut_tension")),
        column_names=("支撑轴力",),
    ),
    Quantity(
        "water_level", "m", "ground", -1000, 6000,
        monitored=Monitored(("water_rise", "water_fall"), from_first=True),
        column_names=("地下水位",),
    ),
    Quantity("rainfall", "mm", "ground", 0, 2000, column_names=("降雨量",)),
)  # fmt: skip
QUANTITIES = {quantity.key: quantity for quantity in _BUILT_IN}
MONITORED = {key: quantity.monitored for key, quantity in QUANTITIES.items() if quantity.monitored}
# Worked out from the air's temperature and humidity. No device sends it.
HEAT_INDEX = Quantity("wbgt", "°C", "air", advice="heat", is_blast_fume=True)

EMERGENCY_FLAGS = ("sos", "fall")
ALARM_FLAGS = tuple(key for key, quantity in QUANTITIES.items() if quantity.is_flag)
FLAGS = (*EMERGENCY_FLAGS, *ALARM_FLAGS)  # every key that is true for a call or an alarm
# Earlier releases let a site declare these itself. Its own then takes the place of ours, and of our limits.
REPLACEABLE = ("no", "dust", "fan", "air_speed")


def is_emergency(values: Mapping[str, object]) -> bool:
    """Whether it holds a call or an alarm, which its device may not repeat."""
    return any(values.get(key) is True for key in FLAGS)


def switches(quantities: Mapping[str, Quantity]) -> list[str]:
    return [key for key, quantity in quantities.items() if quantity.is_switch]


def keys_of_the_air(quantities: Mapping[str, Quantity]) -> set[str]:
    return {key for key, quantity in quantities.items() if quantity.group in ("air", "gas", "alarm")}
