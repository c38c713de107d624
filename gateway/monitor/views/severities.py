"""How grave the open alerts are, for the views that are coloured by them."""

from gateway.model.events import RANK, Severity
from gateway.monitor.conditions import Condition
from gateway.monitor.site import Site


def severities_by_device(site: Site) -> dict[str, Severity]:
    return {
        name: condition.severity
        for condition in conditions_mildest_first(site)
        for name in (condition.device, *condition.devices)
        if name
    }


def conditions_mildest_first(site: Site) -> list[Condition]:
    conditions = (condition for alert in site.book.open.values() for condition in alert.members.values())
    return sorted(conditions, key=lambda condition: RANK[condition.severity])
