"""An admin's request for new code on tags, and its withdrawal."""

from typing import ClassVar, Literal

from pydantic import Field

from gateway.model.commands import Refused
from gateway.model.readings import Name
from gateway.model.wording import Text, text
from gateway.monitor.command import Command
from gateway.monitor.operations.updates.fleet import CodeRequest, Fleet
from gateway.monitor.site import Site


class UpdateCode(Command):
    """Sends this gateway's firmware to a tag, once it is outside with no call or order standing."""

    is_administrative: ClassVar[bool] = True

    do: Literal["update_code"] = "update_code"
    tag: Name | None = None
    all_tags: bool = Field(default=False, description="each that has other code, in place of `tag`")

    def summary(self, site: Site) -> Text:
        return text("update.asked", count=len(self._tags(site.part(Fleet))))

    def carry_out(self, site: Site) -> None:
        fleet = site.part(Fleet)
        for name in self._tags(fleet):
            installed, code = fleet.known[name], _code_of(fleet)
            if installed.request is None or installed.request.code != code:
                installed.request = CodeRequest(code, round(site.now.clock * 1000), self.by)
                installed.refused.pop(code, None)
                fleet.known.touch(name)

    def _tags(self, fleet: Fleet) -> list[str]:
        if bool(self.tag) == self.all_tags:
            raise Refused(text("update.refused.which"))
        if self.tag:
            if refusal := _objection(fleet, self.tag):
                raise Refused(refusal)
            return [self.tag]
        if tags := [name for name in fleet.known if not _objection(fleet, name)]:
            return tags
        raise Refused(text("update.refused.none"))


class CancelUpdate(Command):
    """Withdraws the request for one tag's code, or for all. A tag that has restarted keeps the new code."""

    is_administrative: ClassVar[bool] = True

    do: Literal["cancel_update"] = "cancel_update"
    tag: Name | None = None

    def summary(self, site: Site) -> Text:
        return text("update.cancelled", count=len(self._tags(site.part(Fleet))))

    def carry_out(self, site: Site) -> None:
        fleet = site.part(Fleet)
        for name in self._tags(fleet):
            fleet.known[name].request = None
            fleet.known.touch(name)

    def _tags(self, fleet: Fleet) -> list[str]:
        if tags := [name for name, each in fleet.known.items() if each.request and self.tag in (None, name)]:
            return tags
        raise Refused(text("update.refused.not_asked"))


def _code_of(fleet: Fleet) -> str:
    if fleet.code is None:
        raise Refused(text("update.refused.not_ready"))
    return fleet.code.id


def _objection(fleet: Fleet, name: str) -> Text | None:
    if fleet.targets is None:
        raise Refused(text("update.refused.not_ready"))
    target, installed = fleet.targets.get(name), fleet.known.get(name)
    if target is None:
        return text("update.refused.not_ours", device=name)
    if not target.is_tag:
        return text("update.refused.node", device=name)
    if installed and installed.needs_usb:
        return text("update.refused.usb", device=name)
    if installed is None or installed.report is None:
        return text("update.refused.unheard", device=name)
    return text("update.refused.current", device=name) if installed.report.code == _code_of(fleet) else None
