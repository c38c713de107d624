"""What people can ask of the gateway. Each command is declared beside the part that carries it out."""

from abc import abstractmethod
from typing import ClassVar, Self

from gateway.model.chainage import Chainage
from gateway.model.commands import Refused, Strict
from gateway.model.errors import InputError
from gateway.model.names import may_be_same_area
from gateway.model.readings import Name
from gateway.model.wording import Text, text
from gateway.monitor.devices import Device
from gateway.monitor.presence import Presences
from gateway.monitor.site import Site


class Command(Strict):
    """A subclass names itself in `do`, as a `Literal`. The audit trail words it by the key `command.DO`."""

    is_medical: ClassVar[bool] = False  # only a medic or an admin may give it
    is_administrative: ClassVar[bool] = False  # only an admin may give it

    do: str
    by: Name

    def resolve(self, site: Site) -> Self:
        """The command as it is carried out and recorded, with what was typed spelt out. May refuse."""
        return self

    def summary(self, site: Site) -> Text | None:
        """What it is about to do, where no alert event will say so. May refuse."""
        return None

    @abstractmethod
    def carry_out(self, site: Site) -> None:
        """Raises `Refused` before it changes anything."""


class AreaCommand(Command):
    """A mistyped area would be found empty, and so clear. So only a known one is taken."""

    area: Name | None = None

    def resolve(self, site: Site) -> Self:
        if not self.area:
            return self
        known = _areas_in_use(site)
        alike = [area for area in known if may_be_same_area(area, self.area)]
        if not alike:
            self._allow_new_area(text("refused.no_area", area=self.area, known=known or text("list.none")))
        return self.model_copy(update={"area": alike[0]}) if alike and self.area not in known else self

    def _in_metres(self, site: Site, field: str) -> Self:
        """With a chainage in that field turned into metres, and its area found if none was given."""
        given = getattr(self, field)
        if not isinstance(given, str) or (chainage := Chainage.parse(given)) is None:
            return self
        try:
            area, position = site.layout.chainages.place(chainage, self.area)
        except InputError as error:
            raise Refused(error.message) from None
        if position < 0:
            named = area or text("scope.tunnel")
            raise Refused(text("chainage.before_start", chainage=given, metres=f"{-position:g}", area=named))
        return self.model_copy(update={"area": area, field: position})

    def _allow_new_area(self, refusal: Text) -> None:
        raise Refused(refusal)


def known_device(site: Site, name: str) -> Device:
    if name not in site.devices.known:
        raise Refused(text("refused.no_device", device=name))
    return site.devices.known[name]


def _areas_in_use(site: Site) -> list[str]:
    areas = {device.area for device in site.devices.known.values()}
    areas |= {presence.area for presence in site.part(Presences).known.values()}
    areas |= {alert.event.area for alert in site.book.under("blast")}
    return sorted(filter(None, areas | site.layout.names()))
