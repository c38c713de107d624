"""An alert whose kind changes, through everything that goes by kind."""

import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from gateway.accounts.vitals import for_anyone
from gateway.connectors.forwarding.redaction import without_people
from gateway.connectors.native.publisher import Publisher
from gateway.connectors.sirens import calls_for
from gateway.model.changes import Changes, Entry
from gateway.model.topics import Topics
from gateway.store.alert_search import AlertSearch, find_alerts
from gateway.store.reader import Reader
from gateway.store.writer import Writer
from tests.connectors.notifications.test_filters import told
from tests.monitor.layout.twin_bore import site
from tests.monitor.rig import MINUTE
from tests.monitor.rules.test_strain import PATIENT, health, rested, tag, until

SIGNS = ["vitals_anomaly", "vitals_limit", "heat_strain"]


@pytest.fixture(scope="module")
def events():
    """Of one alert, in which the three signs begin and end in turn."""
    rig = rested(**PATIENT)
    until(rig, "heat_strain")
    [alert] = health(rig)
    rig.run(60 * MINUTE, 30, w1=tag(65))
    return [event for event in rig.events if event.id == alert.id]


def siren(*kinds):
    return SimpleNamespace(area=None, kinds=kinds, severity="warning", until="acknowledged")


@pytest.mark.parametrize("kind", SIGNS)
def test_one_kinds_topic_gets_every_event_from_its_start_to_the_alerts_end(events, kind):
    heard = []

    def publish(topic, payload, done=None):
        if topic.endswith(f"/{kind}"):
            heard.append(json.loads(payload)["revision"])

    publisher = Publisher(Topics("main"), dict, 0, ())
    with publisher.using(SimpleNamespace(publish=publish)):
        publisher.send(Changes(events=list(enumerate(events, 1))))
    first = next(event for event in events if kind in event.kinds)
    assert events[-1].state == "cleared"
    assert heard == list(range(first.revision, events[-1].revision + 1))


@pytest.mark.parametrize("kind", SIGNS)
def test_a_siren_for_one_kind_sounds_while_that_sign_stands(events, kind):
    all_three = next(event for event in events if len(event.kinds) == 3)
    assert calls_for(siren(kind), all_three)
    assert calls_for(siren(kind), events[0]) == (kind == "vitals_anomaly")


def test_viewers_and_head_office_learn_of_no_sign(events):
    for event in events:
        for shown in for_anyone(event), without_people(event):
            assert shown.kinds_so_far == ["health"]
            assert not any(word in shown.model_dump_json().lower() for word in ("heat", "vital", "pulse"))


def test_a_search_by_kind_finds_a_sign_that_was_never_shown(events, tmp_path):
    event = next(event for event in events if len(event.kinds) == 3).model_copy(update={"revision": 1})
    with closing(Writer(tmp_path)) as writer:
        writer.commit(Changes(entries=[Entry(1, 0, "alert", event.model_dump_json())]))
    with closing(Reader(tmp_path)) as reader:
        for kind in SIGNS:
            assert find_alerts(reader, AlertSearch(kind=kind), by_reasons=True)
            assert not find_alerts(reader, AlertSearch(kind=kind))


def test_a_blast_zone_in_several_areas_is_of_one_kind():
    rig = site()
    rig.act("blast", step="clear", area="CP2")
    blast = rig.one("blast")
    assert blast.details["also"] and blast.kinds == {"blast"}
    assert told(rig, kinds=["blast"], severity="advisory") == {"blast"}
    assert not calls_for(siren("gas"), blast)


@pytest.mark.parametrize("clean", [True, False])
def test_every_sign_ends_when_the_tag_changes_hands_after_a_restart(clean):
    rig = rested(**PATIENT)
    rig.roster(Mei="w1", Li=None)
    until(rig, "heat_strain")
    rig.restart(clean=clean)
    rig.roster(Mei="w2", Li="w1")
    rig.run(MINUTE, w1=tag(65))
    assert not health(rig)
    rig.run(MINUTE, n1={"position": 110, "air_temp": 36, "humidity": 90}, w2=tag(175))
    assert {(event.person, event.device) for event in health(rig)} == {("Mei", "w2")}
    assert "heat_strain" in {kind for event in health(rig) for kind in event.kinds}
