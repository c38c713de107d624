"""Whether the tag is on a person.

A collapsed person also shows no pulse signal and no motion. What they do not do is cool like a few
grams of plastic, so "not worn" needs that cooling to have been seen. In doubt, the tag is worn.
"""

from dataclasses import dataclass
from typing import Final

from detector.wearer.channel import FRESH_SECONDS

STILL_SECONDS: Final = 120.0
"""A tag that was put down has shown neither a pulse nor motion for this long."""

COOLING_SECONDS: Final = 600.0
COOLING_DROP: Final = 4.0
"""A bare tag loses 4 °C, and half its lead over the air, within ten minutes. A limb takes far longer."""

ROOM_TEMPERATURE: Final = 25.0
"""A tag that has never shown a pulse and is no warmer than this has yet to be put on."""

WARMING_RISE: Final = 3.0
"""°C. A tag that warms by this much is on a wrist again, even if it finds no pulse."""


@dataclass(slots=True)
class SkinContact:
    """The evidence, gathered since the last pulse, that the tag was taken off."""

    worn: bool = True
    pulse_at: float | None = None
    skin_with_pulse: float | None = None
    coolest: float = 0.0

    def add_pulse(self, clock: float, skin: float | None, well: bool) -> None:
        """Note a pulse. If the wearer was not `well` at the last one, no cooling makes the tag unworn."""
        self.worn, self.pulse_at = True, clock
        self.skin_with_pulse = skin if well else None

    def add_missing_pulse(self, clock: float, skin: float, air: float | None, moved_at: float) -> None:
        """Note a skin reading that came without a pulse."""
        if not self.worn:
            self.coolest = min(self.coolest, skin)
            if skin >= self.coolest + WARMING_RISE and clock - moved_at <= FRESH_SECONDS:
                self.add_pulse(clock, None, well=False)
        elif clock - max(moved_at, self.pulse_at or 0.0) >= STILL_SECONDS and self._bare(clock, skin, air):
            self.worn, self.coolest = False, skin

    def interrupt(self) -> None:
        """Note a gap in the readings: how fast the tag cooled meanwhile is unknown."""
        self.skin_with_pulse = None

    def _bare(self, clock: float, skin: float, air: float | None) -> bool:
        if self.pulse_at is None:
            return skin <= ROOM_TEMPERATURE
        if self.skin_with_pulse is None or clock - self.pulse_at > COOLING_SECONDS:
            return False
        lead = 0.0 if air is None else self.skin_with_pulse - air
        return self.skin_with_pulse - skin >= max(COOLING_DROP, lead / 2)
