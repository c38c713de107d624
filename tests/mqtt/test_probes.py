"""The probe that the gateway sends itself, and what it proves."""

from itertools import chain

import pytest

from gateway.config.models import load_models
from gateway.config.settings import Settings
from gateway.connectors.native.messages import Intake
from gateway.model.clocks import Clocks, Link
from gateway.model.readings import Reading, Tick
from gateway.model.tally import Tally
from gateway.mqtt.packets import MqttMessage


def test_health_needs_a_probe_of_this_run_on_both_connections():
    clocks = Clocks()
    with clocks.listening(Link.EVENTS):
        with clocks.listening(Link.READINGS):
            clocks.probe_returned(Link.EVENTS, clocks.probe())
            for foreign in (Clocks().probe(), b"", b"\xff 1"):
                clocks.probe_returned(Link.READINGS, foreign)
            assert not clocks.is_healthy

            clocks.probe_returned(Link.READINGS, clocks.probe())
            assert clocks.is_healthy
        assert not clocks.is_healthy


def test_only_a_reading_behind_a_fresh_probe_proves_life():
    settings, clocks = Settings(), Clocks()
    intake = Intake(settings, load_models(settings), clocks, Tally(), Link.READINGS)
    fresh, retained = (MqttMessage("tunnel/main/devices/w1/up", b"{}", b"", flag) for flag in (False, True))
    queued_probe = MqttMessage("tunnel/main/probe", clocks.probe(), b"", False)

    with clocks.listening(Link.READINGS):
        probe = MqttMessage("tunnel/main/probe", clocks.probe(), b"", False)
        items = list(chain(*intake.slices([fresh, queued_probe, fresh, probe, fresh, retained])))

    assert [item.live for item in items if isinstance(item, Reading)] == [False, False, True, False]


@pytest.mark.parametrize("first", Link)
def test_a_tick_is_a_slice_of_its_own_and_emergencies_get_one_only_when_it_proves_more(first):
    settings, clocks = Settings(), Clocks()
    links = sorted(Link, key=lambda link: link is not first)
    intakes = {link: Intake(settings, load_models(settings), clocks, Tally(), link) for link in links}
    reading = MqttMessage("tunnel/main/devices/w1/up", b"{}", b"", False)

    with clocks.listening(Link.READINGS), clocks.listening(Link.EVENTS):
        for _ in range(2):
            messages = [reading, MqttMessage("tunnel/main/probe", clocks.probe(), b"", False), reading]
            kinds = {link: [[*map(type, each)] for each in intakes[link].slices(messages)] for link in links}

    assert kinds[Link.READINGS] == [[Reading], [Tick], [Reading]]
    assert ([Tick] in kinds[Link.EVENTS]) == (first is Link.READINGS)
