"""The alert event: the gateway's public message. `docs/alert-event.schema.json` is made from it."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from gateway.model.wording import Language, Text, Words, render

Severity = Literal["advisory", "warning", "critical"]
State = Literal["raised", "escalated", "acknowledged", "shelved", "cleared"]
Category = Literal["emergency", "health", "environment", "structure", "device", "system"]

RANK: dict[Severity, int] = {"advisory": 1, "warning": 2, "critical": 3}
CONCEALED = "health"  # the kind of a health alert, for those who are not told its reason
SHORT_ID = 6  # characters of an id that people are shown


class Wording(BaseModel):
    """Keys of the catalogues, with their parameters."""

    model_config = ConfigDict(frozen=True)

    title: Text
    message: Words
    action: Words


class AlertEvent(BaseModel):
    """One step in the life of an alert. It never holds a vital-sign value."""

    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)

    id: str = Field(description="The same from raise to clear.")
    revision: int = Field(ge=1, description="With `id`, identifies an event that is delivered twice.")
    time: str = Field(
        description="When the reading or action behind this event happened, in UTC.",
        json_schema_extra={"format": "date-time"},
    )
    site: str
    state: State
    amended: bool = Field(default=False, description="Only the description changed; `state` is as before.")
    category: Category
    kind: str
    severity: Severity
    device: str | None = None
    devices: list[str] = Field(default=[], description="Every device of a group.")
    person: str | None = Field(default=None, description="Who wore the device, if the roster says.")
    area: str | None = None
    zone: int | None = None
    position: float | None = Field(default=None, description="Metres from the portal.")
    score: float | None = Field(default=None, description="The model's score or probability, 0 to 1.")
    late: bool = Field(default=False, description="The reading behind it was delayed.")
    message: str
    action: str
    by: str | None = Field(default=None, description="The person whose action made this event.")
    note: str | None = Field(default=None, description="That person's comment, or the outcome.")
    details: dict[str, Any] = Field(default={}, description="Facts that depend on `kind`.")
    wording: Wording | None = Field(default=None, description="Its title, `message` and `action` as keys.")
    people: list[str] = Field(default=[], description="Everyone of a group whom the roster names.")

    @property
    def kinds(self) -> set[str]:
        """Its own, and those of the other signs of strain that share it."""
        return {self.kind, *self.details.get("other_kinds", ())}

    @property
    def kinds_so_far(self) -> list[str]:
        """With those of the signs that have ended. Its own comes last."""
        return [*self.details.get("past_kinds", ()), *self.details.get("other_kinds", ()), self.kind]

    @property
    def areas(self) -> list[str | None]:
        """Its own, and any others that it reaches."""
        return self.details.get("areas") or [self.area]

    @property
    def is_drill(self) -> bool:
        return self.details.get("drill") is True

    @property
    def names(self) -> list[str]:
        """Of everyone whom it is about."""
        trapped = (row["person"] for row in self.details["people"]) if self.kind == "trapped" else ()
        return list(dict.fromkeys(filter(None, (self.person, *self.people, *trapped))))

    @property
    def message_words(self) -> Words:
        """An event from before there were keys has only its English."""
        return self.wording.message if self.wording else self.message

    def message_in(self, language: Language) -> str:
        return render(self.message_words, language)

    def action_in(self, language: Language) -> str:
        return render(self.wording.action, language) if self.wording else self.action
