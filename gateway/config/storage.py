"""How long the record keeps things."""

from typing import Any, Self

from pydantic import Field, NonNegativeFloat, model_validator

from gateway.config.section import Section

READINGS_DAYS = 30


class Storage(Section):
    """Days that the gateway has run since the data arrived."""

    readings_days: float = Field(default=READINGS_DAYS, ge=1)
    minutes_days: float = 30
    history_days: float = Field(default=1825, le=36_500)
    free_gb: NonNegativeFloat = 1

    @model_validator(mode="before")
    @classmethod
    def _follow_minutes(cls, given: Any) -> Any:
        """Unless it is given, `readings_days` is no more than `minutes_days`."""
        days = given.get("minutes_days") if isinstance(given, dict) else None
        is_less = isinstance(days, int | float) and 1 <= days < READINGS_DAYS
        return {"readings_days": days} | given if is_less else given

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.minutes_days < self.readings_days:
            raise ValueError(f"raise minutes_days to readings_days ({self.readings_days:g}) or more")
        if self.history_days < self.minutes_days:
            raise ValueError(f"raise history_days to minutes_days ({self.minutes_days:g}) or more")
        return self
