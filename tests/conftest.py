"""Real servers and a real gateway, each a test's own. With CI=true, a skip is a failure."""

import gc
import os
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from typing import Any

import pytest

from gateway.connectors.connector import all_connectors
from tests.live import LiveGateway
from tests.relay import Relay
from tests.servers import InfluxDB, Mosquitto

Report = pytest.TestReport | pytest.CollectReport


def _fail_a_skip(report: Report) -> Report:
    """In CI every server and data set is there, so a skip means that something has gone untested."""
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI=true allows no skip. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Generator[None, Report, Report]:
    return _fail_a_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report() -> Generator[None, Report, Report]:
    return _fail_a_skip((yield))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items.sort(key=lambda item: not item.get_closest_marker("long"))


def pytest_collection_finish() -> None:
    gc.freeze()  # the tests and what they import live to the end


gc.set_threshold(100_000)  # as the command does
all_connectors()  # so that `Settings(...)` takes their sections, as it does from a file
LiveGateway.may_fork = True


@pytest.fixture
def mosquitto(tmp_path: Path) -> Iterator[Mosquitto]:
    with Mosquitto(tmp_path / "mosquitto") as server:
        yield server


@pytest.fixture
def relay(mosquitto: Mosquitto) -> Iterator[Relay]:
    """A faulty link to `mosquitto`."""
    with Relay(mosquitto.port) as link:
        yield link


@pytest.fixture
def influxdb(tmp_path: Path) -> Iterator[InfluxDB]:
    with InfluxDB(tmp_path / "influxdb") as server:
        yield server


@pytest.fixture
def new_gateway(tmp_path: Path) -> Iterator[Callable[..., LiveGateway]]:
    """Takes the arguments of `LiveGateway` after its folder, and starts it unless `start=False`."""
    numbers = count(1)

    def make(*arguments: Any, start: bool = True, **options: Any) -> LiveGateway:
        made = LiveGateway(tmp_path / f"gateway{next(numbers)}", *arguments, **options)
        stack.enter_context(closing(made))
        if start:
            made.start()
        return made

    with ExitStack() as stack:
        yield make


@pytest.fixture
def gateway(new_gateway: Callable[..., LiveGateway]) -> LiveGateway:
    """A healthy gateway with default settings and its private broker. Its client misses no alert."""
    made = new_gateway()
    made.client.wait_until_subscribed()
    return made
