"""A site's own bands, floors and stop-work rules for the risk level."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from math import inf
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveFloat,
    StrictFloat,
    StringConstraints,
    field_validator,
    model_validator,
)

from detector.network.node import Node
from detector.risk.criteria import CONTROL_SHARES, DEFORMATION, FLOORS, Criteria, Floor, Rule
from detector.risk.indexes import INDEXES, NUMERALS, Cuts
from gateway.config.section import Section
from gateway.model.errors import cause_of
from gateway.model.names import may_be_same_area
from gateway.model.quantities import Quantity
from gateway.model.wording import Text, text

MEASURED_INDEXES = {"settlement": DEFORMATION, "rainfall": "R42"}
_NUMBERS = {spelling: level for level, numeral in NUMERALS.items() for spelling in (numeral, str(level))}


def _level(given: Any) -> int:
    if (level := _NUMBERS.get(str(given).strip().upper())) is None:
        raise ValueError(text("risk_settings.not_a_level", given=repr(given)))
    return level


def _index(key: str) -> str:
    if key not in INDEXES:
        raise ValueError(text("risk_settings.not_one_of", given=repr(key), choices=list(INDEXES)))
    return key


def _rising(cuts: Sequence[float], maximum: float) -> Cuts:
    if len(cuts) != len(CONTROL_SHARES) or any(low >= high for low, high in pairwise((0, *cuts, maximum))):
        raise ValueError(text("risk_settings.four_cuts"))
    return cuts[0], cuts[1], cuts[2], cuts[3]


Level = Annotated[int, BeforeValidator(_level)]
IndexKey = Annotated[str, AfterValidator(_index)]


class RiskRule(Section):
    say: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
    level: Level = 5
    at_least: dict[str, StrictFloat] = {}
    below: dict[str, StrictFloat] = {}
    found: dict[str, str] = {}
    areas: tuple[str, ...] = ()

    @property
    def keys(self) -> list[str]:
        return [*self.at_least, *self.below, *self.found]

    def applies_in(self, area: str | None) -> bool:
        return not self.areas or any(may_be_same_area(area, each) for each in self.areas)

    def check_values(self, at: str, quantities: Mapping[str, Quantity]) -> None:
        """A condition on the good side would let the level fall as things get worse."""
        for side, is_low in ("at_least", False), ("below", True):
            for key, value in getattr(self, side).items():
                index, place = INDEXES.get(MEASURED_INDEXES.get(key, key)), f"{at}.{side}.{key}"
                if key not in INDEXES and key not in quantities:
                    choices = [*INDEXES, *sorted(quantities)]
                    raise _at(place, text("risk_settings.not_one_of", given=repr(key), choices=choices))
                # A movement or a load is judged by its size, but a water level may be bad either way.
                is_size = not index and quantities[key].opposite
                if (index and index.worse_when_low != is_low) or (is_size and is_low):
                    raise _at(place, text("risk_settings.wrong_side", side="at_least" if is_low else "below"))
                if index and not 0 < value <= index.maximum:
                    raise _at(place, text("risk_settings.out_of_range", value=value))

    def check_findings(self, at: str, nodes: Mapping[str, Node]) -> None:
        for name, state in self.found.items():
            place = f"{at}.found.{name}"
            if name not in nodes:
                raise _at(place, text("risk_settings.no_such_node"))
            node = nodes[name]
            bad = [each for each in node.states if len(_or_worse(node, each)) < len(node.states)]
            if state not in bad:
                raise _at(place, text("risk_settings.not_a_bad_state", given=repr(state), choices=bad))

    def rule(self, nodes: Mapping[str, Node]) -> Rule:
        found = {name: _or_worse(nodes[name], state) for name, state in self.found.items()}
        return Rule(self.say, self.level, self.at_least, self.below, found)

    @model_validator(mode="after")
    def _check_conditions(self) -> Self:
        if not (self.at_least or self.below or self.found):
            raise ValueError(text("risk_settings.no_condition"))
        return self


class Risk(Section):
    stale_after_days: PositiveFloat = 3
    control_shares: tuple[StrictFloat, ...] = CONTROL_SHARES
    bands: dict[IndexKey, tuple[StrictFloat, ...]] = {}
    floor: dict[IndexKey, dict[Level, Level]] = {}  # the least level, by index and band
    rules: tuple[RiskRule, ...] = Field(default=(), max_length=200)

    @cached_property
    def rule_limits(self) -> list[tuple[str, float]]:
        return [limit for rule in self.rules for limit in (*rule.at_least.items(), *rule.below.items())]

    def criteria(
        self, area: str | None, control: float | None, heave: float | None, nodes: Mapping[str, Node]
    ) -> Criteria:
        return Criteria(
            bands={key: _cuts(key, cuts) for key, cuts in self.bands.items()},
            floors={key: _floor(key, stated) for key, stated in self.floor.items()},
            control=control,
            heave=heave,
            shares=_rising(self.control_shares, inf),
            rules=tuple(each.rule(nodes) for each in self.rules if each.applies_in(area)),
        )

    def check_rules(
        self, quantities: Mapping[str, Quantity], nodes: Mapping[str, Node], areas: Collection[str]
    ) -> None:
        for number, rule in enumerate(self.rules):
            rule.check_values(f"risk.rules.{number}", quantities)
            rule.check_findings(f"risk.rules.{number}", nodes)
            for area in rule.areas:
                if areas and not any(may_be_same_area(area, each) for each in areas):
                    problem = text("risk_settings.not_one_of", given=repr(area), choices=list(areas))
                    raise _at(f"risk.rules.{number}.areas", problem)

    @field_validator("control_shares")
    @classmethod
    def _check_shares(cls, shares: tuple[float, ...]) -> tuple[float, ...]:
        return _rising(shares, inf)

    @field_validator("bands")
    @classmethod
    def _check_bands(cls, bands: dict[str, tuple[float, ...]]) -> dict[str, tuple[float, ...]]:
        return {key: _cuts(key, cuts) for key, cuts in bands.items()}

    @field_validator("floor")
    @classmethod
    def _check_floors(cls, floors: dict[str, dict[int, int]]) -> dict[str, dict[int, int]]:
        for key, stated in floors.items():
            if any(stated[better] > stated[worse] for better, worse in pairwise(sorted(stated))):
                raise _at(key, text("risk_settings.floor_falls"))
        return floors


def _cuts(key: str, cuts: Sequence[float]) -> Cuts:
    """An index that is worse when low may be written from band I down, as the manual's table does."""
    index = INDEXES[key]
    is_falling = index.worse_when_low and list(cuts) == sorted(cuts, reverse=True)
    try:
        return _rising(cuts[::-1] if is_falling else cuts, index.maximum)
    except ValueError as error:
        raise _at(key, cause_of(error)) from None


def _floor(key: str, stated: Mapping[int, int]) -> Floor:
    """A band that is left out keeps its default, as far as the stated ones allow."""
    levels = (
        min(stated.get(band, usual), *(level for at, level in stated.items() if at >= band), 5)
        for band, usual in enumerate(FLOORS[key], 1)
    )
    first, second, third, fourth, fifth = accumulate(levels, max)
    return first, second, third, fourth, fifth


def _or_worse(node: Node, state: str) -> tuple[str, ...]:
    """The states from this one to the node's worst."""
    first, last = sorted((node.states.index(state), node.states.index(node.worst)))
    return node.states[first : last + 1]


def _at(key: str, problem: Text | str) -> ValueError:
    return ValueError(text("invalid.at", key=key, problem=problem))
