"""The network's outlook over the next slices, worked out off the event loop."""

import asyncio
from typing import NoReturn

from detector.network.model import DynamicNetwork
from gateway.config.network import Network
from gateway.model.tasks import in_thread
from gateway.monitor.rules.ground.network_judgement import Basis, outlook
from gateway.monitor.view_models import SafetyForecast
from gateway.service.gateway import Gateway


class NetworkOutlooks:
    def __init__(self, gateway: Gateway) -> None:
        self.by_area: dict[str | None, list[SafetyForecast]] = {}
        self._gateway = gateway

    async def keep_current(self) -> NoReturn:
        known: dict[str | None, Basis] = {}
        used = None
        while True:
            views = self._gateway.monitor.views()
            network, grounds = views.models.network, views.places.forecast_bases()
            settings = self._gateway.settings.network
            self.by_area = {
                area: self.by_area[area]
                if network is used and known.get(area) == now
                else await in_thread(_forecast, network, settings, now)
                for area, now in grounds.items()
            }
            used, known = network, grounds
            await asyncio.sleep(1)


def _forecast(network: DynamicNetwork, settings: Network, basis: Basis) -> list[SafetyForecast]:
    ahead = outlook(network, settings, basis)
    return [SafetyForecast(days=each.days, p_low=round(each.p_low, 4)) for each in ahead]
