"""The shapes of what `views` gives. None has room for a vital sign."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from detector.risk.model import SetBy
from gateway.model.events import Severity
from gateway.model.wording import Words
from gateway.monitor.fitness import Flaw
from gateway.monitor.head_views import HeadView, PlaceView
from gateway.monitor.layout.shape import Shape
from gateway.monitor.operations.muster import MusterLine
from gateway.monitor.operations.updates.views import UpdateView
from gateway.monitor.rules.air_supply import State
from gateway.monitor.rules.ground.area import IndexInUse, WorstPoint


class OpenEmergency(NamedTuple):
    """Someone has an open emergency or critical health alert."""

    tag: str
    person: str | None  # their key, where the alert is known to be about them
    since: float


class LatestValue(BaseModel):
    value: float
    time: str
    stale: bool = Field(
        description="Its sensor is silent or has failed, or it is too old. Show it as unknown."
    )
    severity: Severity | None = Field(description="Of the worst limit that the value is past.")


class DeviceView(BaseModel):
    name: str
    kind: Literal["tag", "node", "vehicle"]
    person: str | None = Field(description="The id of its wearer.")
    person_name: str | None
    area: str | None
    zone: int | None
    position: float | None
    heard: str | None = Field(description="The time of its newest reading.")
    silent: bool
    severity: Severity | None = Field(description="Of its worst open alert.")
    values: dict[str, LatestValue]
    head: HeadView | None = Field(description="Null unless it measures gas.")
    own_place: PlaceView | None = Field(description="Where it says that it is, if that is overruled.")
    unfit: list[Flaw] = Field(default=[], description="Why a tag is not fit for the next shift.")
    charge_needed: float | None = Field(default=None, description="The % that a tag needs for a whole shift.")
    update: UpdateView | None = Field(default=None, description="Null unless it has our firmware.")


class WorkerView(MusterLine):
    battery: float | None
    severity: Severity | None = Field(description="Of their tag's worst open alert.")


class ZoneView(BaseModel):
    area: str | None
    zone: int
    start: float
    end: float
    people: int
    severity: Severity | None = Field(description="Of the worst open alert there.")
    wbgt: float | None
    values: dict[str, LatestValue] = Field(description="The worst of each air and gas quantity.")
    devices: list[str] = Field(description="Those that measure them.")


class StretchView(BaseModel):
    """In metres from the portal, as the face now stands."""

    name: str
    start: float
    end: float


class SafetyForecast(BaseModel):
    days: float
    p_low: float


class RiskView(BaseModel):
    level: int | None = Field(default=None, description="1 to 5; null while there is too little to grade.")
    drivers: list[str] = []
    missing: list[str] = []
    stale: list[str] = []
    indexes: dict[str, IndexInUse] = Field(default={}, description="Each that was graded, with its band.")
    basis: SetBy | None = Field(default=None, description="What set the level.")
    model_level: int | None = Field(default=None, description="Before the floors and the rules.")
    rules: list[str] = Field(default=[], description="The words of the site's rules that hold.")
    point: WorstPoint | None = Field(
        default=None, description="The worst point, if it is in band III or worse."
    )
    p_low: float | None = Field(default=None, description="The chance of low overall safety.")
    causes: list[str] = Field(default=[], description="Of the network's alert: `found`, then `suspected`.")
    found: list[str] = Field(default=[], description="Every node that was inspected or measured as bad.")
    suspected: list[str] = Field(default=[], description="Unchecked nodes to which the findings point.")
    stale_findings: list[str] = []
    forecast: list[SafetyForecast] = Field(
        default=[], description="The next slices, if nothing more is found."
    )


class SpanView(BaseModel):
    area: str | None
    start: float | None = Field(description="Null from the area's start. Below 0 it lies outside the portal.")
    end: float | None = Field(description="Null as far as the area goes.")


class Closure(BaseModel):
    """Where an order keeps people out."""

    id: str = Field(description="Of its alert.")
    kind: Literal["evacuation", "withdrawal", "blast"]
    spans: list[SpanView]


class BlastView(BaseModel):
    phase: str
    start: float | None = Field(
        description="Metres from which the heading must be empty; null for all of it."
    )
    zone: list[str] = Field(description="Each part that must be empty, also in other areas and outside.")
    zone_wording: list[Words] = Field(description="`zone` as keys of the catalogues.")
    next: str
    next_wording: Words = Field(description="`next` as a key of the catalogues.")
    not_clear: list[str] = Field(description="Who is in it, or not known to be out of it.")
    vehicles: list[str] = Field(description="Those of `not_clear` that are vehicles.")
    bad_air: list[str] = Field(description="The gas and fire that forbid a firing.")
    bad_air_wording: list[Words] = Field(description="`bad_air` as keys of the catalogues.")
    no_methane_sensor: bool
    wait_s: int | None = Field(description="What is left of the ventilation.")
    paused: str | None = Field(description="Why that wait is not counting.")
    paused_wording: Words | None = Field(description="`paused` as a key of the catalogues.")
    unverified: bool = Field(description="No fan signal shows that the heading was ventilated.")
    misfire_wait_s: int | None = Field(description="What is left of a misfire's wait; null if none stands.")
    had_misfire: bool
    admitted: list[str] = Field(description="Who may go in to inspect.")


class AirFlowView(BaseModel):
    """A duty fan with its standbys, or an anemometer."""

    quantity: str = Field(description="`fan` or `air_speed`.")
    devices: list[str] = Field(description="The duty fan comes first.")
    serves: list[str | None] = Field(description="Any other area draws its air through these. Null is all.")
    state: State
    is_current: bool = Field(description="If not, a lack of air is only the last word from it.")
    severity: Severity | None = Field(description="Of its alert.")
    running: list[str]
    speed: float | None = Field(description="In m/s, without the gusts. Negative is the wrong way.")
    needed: float | None
    withdraws_in_s: int | None


class AreaView(Shape):
    name: str | None
    kind: Literal["heading", "pit", "shaft"]
    face: float | None
    stretches: list[StretchView]
    risk: RiskView
    blast: BlastView | None
    air_flow: list[AirFlowView]
