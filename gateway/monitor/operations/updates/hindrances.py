"""Why a device cannot be sent an update just now."""

from typing import Literal

from gateway.model.updates import Running
from gateway.monitor.devices import NEVER, Device
from gateway.monitor.operations.orders import Orders
from gateway.monitor.presence import Presences
from gateway.monitor.site import Site

Hindrance = Literal["unheard", "not_outside", "in_use"]

HEARD_WITHIN = 90.0  # s since its last report


def is_in_reach(site: Site, report: Running) -> bool:
    return site.now.is_listening and abs(site.now.time - report.arrived) <= HEARD_WITHIN


def hindrance_to_code(site: Site, report: Running) -> Hindrance | None:
    """A tag is deaf while it restarts, so it must be known to be where that does no harm."""
    tag = site.devices.known.get(report.device)
    if tag is None or not is_in_reach(site, report):
        return "unheard"
    if not _is_outside(site, tag):
        return "not_outside"
    return "in_use" if _is_in_use(site, tag) else None


def _is_outside(site: Site, tag: Device) -> bool:
    """Both by the muster and by its own position. A person's word alone does not say where the tag is."""
    presence = site.part(Presences).known.get(tag.wearer)
    return (
        presence is not None
        and not (presence.inside or presence.doubt or tag.kept_by)
        and tag.position is not None
        and presence.since < (presence.located_at or NEVER)  # the one that counted it out may be wrong
        and site.devices.is_placed(tag)
        and site.devices.is_current(tag, "position", site.now.time)
        and not site.layout.is_inside(tag.area, tag.position)
    )


def _is_in_use(site: Site, tag: Device) -> bool:
    """In an evacuation, any tag at the portal may be handed to a rescuer."""
    own = [
        alert for subject in (tag.name, tag.wearer) for alert in site.book.standing.get(subject, {}).values()
    ]
    if site.book.under("evacuation") or any(alert.event.category == "emergency" for alert in own):
        return True
    return any(
        tag.name in order.tags and (order.expires is None or not order.tags[tag.name].received)
        for order in site.part(Orders).standing.values()
    )
