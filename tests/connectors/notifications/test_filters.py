"""Targets that hear of only some areas or kinds."""

from functools import partial

import pytest

from gateway.config.settings import Settings
from gateway.connectors.connector import Checkup
from gateway.connectors.notifications import NotificationsConnector
from gateway.connectors.notifications.outbox import Progress, TargetOutbox
from gateway.connectors.notifications.reach import concerns
from gateway.connectors.notifications.settings import Target
from gateway.model.errors import InputError
from tests.monitor.layout.twin_bore import AREAS, at, node, site
from tests.monitor.rules.test_strain import rested, until


def told(rig, **only):
    reach = partial(concerns, listed=AREAS, joined_to=rig.monitor.views().places.joined_to)
    outbox = TargetOutbox(Target(name="a", url="b", **only), Progress(0), reach)
    for number, event in enumerate(rig.events, 1):
        outbox.add(number, event)
    return {news.latest.kind for news in outbox.owed.values()} - {"breakthrough"}  # it stands at this site


def test_a_call_goes_to_its_own_area_and_kind():
    rig = site()
    rig.run(30, w1=at("Adit", 30))
    rig.send("w1", **at("Adit", 30, sos=True))
    assert told(rig, areas=["Adit"]) == told(rig, kinds=["sos"]) == {"sos"}
    assert told(rig, areas=["L-east"]) == told(rig, areas=["Adit"], kinds=["gas"]) == set()


@pytest.mark.parametrize("place", [{}, at("Nowhere", 30), at("Through", 600)])
def test_a_call_from_an_unknown_or_doubtful_place_goes_to_every_area(place):
    rig = site()
    if place:
        rig.run(30, w1=at("Through", 30))
    rig.send("w1", **place, sos=True)
    assert "sos" in told(rig, areas=["L-east"])


def test_what_is_site_wide_or_reaches_the_area_goes_out():
    rig = site()
    rig.run(30, n1=node("R-west", 900, ch4=2))
    assert told(rig, areas=["CP2"]) == {"gas"}
    assert told(rig, areas=["Adit"]) == set()
    rig.act("evacuate")
    assert told(rig, areas=["Adit"]) == {"evacuation"}


@pytest.mark.parametrize("kind", ["vitals_anomaly", "vitals_limit", "heat_strain"])
def test_each_sign_that_shares_an_alert_goes_to_its_own_kind(kind):
    rig = rested()
    until(rig, "heat_strain")
    assert told(rig, kinds=[kind]) == {kind}


def test_an_alert_that_spreads_to_the_area_goes_out_then():
    rig = site()
    rig.run(30, n1=node("Adit", 30, ch4=0.7))
    assert told(rig, areas=["L-east"]) == set()
    rig.events.append(
        rig.one("gas").model_copy(update={"amended": True, "details": {"areas": ["Adit", "L-east"]}})
    )
    assert told(rig, areas=["L-east"]) == {"gas"}


def with_targets(*limits):
    targets = [
        {"name": str(number), "url": "json://127.0.0.1/", **only} for number, only in enumerate(limits)
    ]
    return Settings.model_validate({"areas": {"North": {}, "South": {}}, "notify": targets})


@pytest.mark.parametrize("only", [{"areas": ["Nort"]}, {"kinds": ["soss"]}])
def test_a_mistyped_area_or_kind_is_refused(only):
    with pytest.raises(ValueError, match=r"'Nort'|'soss' is not one of"):
        with_targets(only)


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ([{"kinds": ["gas"]}], "told of an SOS. Add"),
        ([{"kinds": ["gas"]}, {"areas": ["North"]}], "SOS in South"),
    ],
)
async def test_check_says_where_nobody_gets_an_sos(limits, words):
    settings = with_targets(*limits)
    with pytest.raises(InputError, match=words):
        for _, check in NotificationsConnector().checks(settings.connectors["notify"], Checkup(settings)):
            await check
