import json
import signal
import subprocess
from contextlib import contextmanager

from tests.live import COMMAND, wait_until


@contextmanager
def watching(gateway, name, *options):
    """Gives a function that returns what has been printed so far."""
    path = gateway.folder / name
    command = [*COMMAND, "watch", *options]
    with path.open("wb") as file:
        errors = subprocess.DEVNULL if "--json" in options else file
        process = subprocess.Popen(command, stdout=file, stderr=errors, cwd=gateway.folder)
    try:
        yield lambda: path.read_text(encoding="utf-8")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    finally:
        process.kill()


def test_it_prints_open_alerts_then_new_ones_each_once_and_says_when_the_gateway_goes(new_gateway, mosquitto):
    gateway = new_gateway(broker=mosquitto)
    client = gateway.client
    client.send("early", {"sos": True, "area": "掌子面\x1b[2J"}, "event")
    early = client.wait_for_alert(kind="sos")

    with (
        watching(gateway, "text", "--broker", gateway.broker_url) as text,
        watching(gateway, "lines", "--json", "--data", gateway.data) as lines,
    ):
        wait_until(lambda: "early" in text() and "early" in lines())
        client.publish("alerts/critical/sos", {"not": "an event"}, early)
        client.send("later", {"fall": True}, "event")
        later = client.wait_for_alert(kind="fall")
        wait_until(lambda: "later" in lines())
        gateway.kill()
        wait_until(lambda: "OFFLINE" in text())

    assert [json.loads(line) for line in lines().splitlines()] == [early, later]
    assert text().count("CRITICAL") == 2
    assert "掌子面" in text()
    assert "\x1b[2J" not in text()


def test_a_named_broker_is_not_watched_for_the_site_of_some_data_folder(new_gateway, mosquitto):
    main, north = new_gateway(broker=mosquitto), new_gateway('site = "north"')
    main.client.send("w1", {"sos": True}, "event")
    north.stop()
    north.config.unlink()

    with watching(north, "text", "--broker", main.broker_url, "--data", north.data) as text:
        assert wait_until(lambda: "SOS" in text())
