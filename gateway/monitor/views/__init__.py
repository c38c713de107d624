"""Read-only views of the site as it is now. Only `people.vital_signs` gives any.

A view that grows with the site is made in `Steps`, between which the monitor goes on. It lists what there was
when it began, and each of its rows is read in one step.
"""

from gateway.monitor.site import Site
from gateway.monitor.views.devices import DeviceViews
from gateway.monitor.views.people import PeopleViews
from gateway.monitor.views.places import PlaceViews


class Views:
    def __init__(self, site: Site) -> None:
        self.models = site.models
        self.devices = DeviceViews(site)
        self.people = PeopleViews(site)
        self.places = PlaceViews(site, self.devices)
