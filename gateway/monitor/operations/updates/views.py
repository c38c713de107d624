"""How a device's settings and code stand."""

from typing import Literal

from pydantic import BaseModel, Field

from gateway.model.times import iso
from gateway.model.updates import Running, Sendable
from gateway.monitor.operations.updates.fleet import Fleet, Installed
from gateway.monitor.operations.updates.hindrances import hindrance_to_code, is_in_reach
from gateway.monitor.operations.updates.transfers import Transfers
from gateway.monitor.site import Site

Stage = Literal[
    "current", "outdated", "waiting", "sending", "on_trial", "refused", "rolled_back", "usb", "unknown"
]


class PackageView(BaseModel):
    state: Stage = Field(description="`outdated` is code that nobody has asked for. `usb` needs a cable.")
    why: str | None = Field(default=None, description="Why it waits, or the device's word for its refusal.")
    percent: int | None = Field(default=None, description="While it is being sent.")


class UpdateView(BaseModel):
    settings: PackageView
    code: PackageView
    reported: str | None = Field(default=None, description="When it last said what it runs.")
    asked_by: str | None = Field(default=None, description="Who wants it to have new code, until it has.")


def update_view(site: Site, name: str) -> UpdateView | None:
    fleet = site.part(Fleet)
    if name not in (fleet.known if fleet.targets is None else fleet.targets):
        return None
    installed, target, report = fleet.known.get(name) or Installed(), fleet.target(name), fleet.report(name)
    settings = code = PackageView(state="usb" if installed.needs_usb else "unknown")
    if target and report:
        settings = _settings(site, installed, report, target.settings)
        if fleet.code:
            code = _code(site, installed, report, fleet.code, target.is_tag)
    return UpdateView(
        settings=settings,
        code=code,
        reported=iso(installed.report.arrived) if installed.report else None,
        asked_by=installed.request.by if installed.request else None,
    )


def _settings(site: Site, installed: Installed, report: Running, package: Sendable) -> PackageView:
    if report.settings == package.id:
        return PackageView(state="current")
    waiting = PackageView(state="waiting", why="turn" if is_in_reach(site, report) else "unheard")
    return _refusal(installed, package) or _sending(site, report, package) or waiting


def _code(site: Site, installed: Installed, report: Running, package: Sendable, is_tag: bool) -> PackageView:
    if report.code == package.id:
        return PackageView(state="on_trial" if report.trial else "current")
    if installed.request is None:
        return _refusal(installed, package) or PackageView(state="outdated" if is_tag else "usb")
    why = hindrance_to_code(site, report) or ("restart" if report.ready == package.id else "turn")
    return _sending(site, report, package) or PackageView(state="waiting", why=why)


def _refusal(installed: Installed, package: Sendable) -> PackageView | None:
    why = installed.refused.get(package.id)
    if why == "rolled_back":
        return PackageView(state="rolled_back")
    return PackageView(state="refused", why=why) if why else None


def _sending(site: Site, report: Running, package: Sendable) -> PackageView | None:
    transfer = site.part(Transfers).running.get(report.device)
    if transfer is None or transfer.package.id != package.id:
        return None
    return PackageView(state="sending", percent=100 * transfer.reached // len(package.data))
