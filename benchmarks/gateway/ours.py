"""`tunnelguard run` with its defaults, as a contender."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from benchmarks import inside
from benchmarks.builds import CHECKOUT, Build
from benchmarks.gateway.contender import Contender
from benchmarks.gateway.load import fresh_broker
from tests.live import LiveGateway


@contextmanager
def tunnelguard(settings: str = "", build: Build = CHECKOUT) -> Iterator[Contender]:
    with fresh_broker() as (folder, broker):
        gateway = LiveGateway(folder, settings, broker=broker)
        with running(gateway, build) as contender:
            yield contender
            with build.inside() as call:
                call(inside.check, gateway.data)


@contextmanager
def running(gateway: LiveGateway, build: Build = CHECKOUT) -> Iterator[Contender]:
    gateway.env |= build.env
    try:
        gateway.start()
        with build.inside() as call:
            yield Contender(
                gateway.process,
                gateway.mqtt_port,
                stored=partial(call, inside.stored, gateway.data),
                catch_up=partial(call, inside.catch_up, gateway.data),
            )
    finally:
        gateway.kill()
