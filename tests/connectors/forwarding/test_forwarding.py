"""What a site forwards, to whom, and what it does when that fails."""

import asyncio
import json
import re
import shutil
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from gateway.config.models import load_models
from gateway.connectors.connector import Checkup
from gateway.connectors.forwarding import ForwardingConnector
from gateway.connectors.forwarding import forwarder as forwarding
from gateway.connectors.forwarding.redaction import without_people
from gateway.model.address import Address
from gateway.model.errors import InputError
from gateway.model.events import AlertEvent, Wording
from gateway.model.wording import text
from gateway.monitor.discovery import all_kinds
from gateway.monitor.operations.people import SetRoster
from gateway.mqtt.subscriber import SILENT_AFTER, Sites
from gateway.service.gateway import Gateway
from gateway.service.site_file import load_settings
from tests.live import COMMAND, Client
from tests.monitor.rig import Rig, well
from tests.rig import until
from tests.servers import HOST, Mosquitto, free_port

PASSWORD = "p@ss/word"


@pytest.fixture
def head_office(tmp_path):
    """Its second port needs TLS and a login, and its access list lets through the site north alone."""
    programs = Path(shutil.which("mosquitto_pub")).resolve().parent
    logins, acl, key, ca = (tmp_path / name for name in ("logins", "acl", "key.pem", "ca.pem"))
    subprocess.run([programs / "mosquitto_passwd", "-c", "-b", logins, "north", PASSWORD], check=True)
    request = [programs / "openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=hq"]
    names = ["-addext", f"subjectAltName=IP:{HOST}"]
    subprocess.run([*request, *names, "-keyout", key, "-out", ca], check=True, capture_output=True)
    acl.write_text("user north\ntopic readwrite tunnel/north/#\n")
    (tmp_path / "password").write_text(PASSWORD)
    port = free_port()
    listener = f"listener {port} {HOST}\npassword_file {logins}\nacl_file {acl}\ncertfile {ca}\nkeyfile {key}"
    broker = Mosquitto(tmp_path / "hq", listener)
    broker.config.write_text("per_listener_settings true\n" + broker.config.read_text())
    broker.section = f'[forward]\nurls = ["mqtts://{HOST}:{free_port()}", "mqtts://{HOST}:{port}"]\n'
    broker.section += 'user = "north"\npassword_file = "password"\nca_file = "ca.pem"\nalert_after = 0.1\n'
    with broker:
        yield broker


def settings_in(folder, text):
    (folder / "site.toml").write_text(text)
    return load_settings(folder / "site.toml")


@asynccontextmanager
async def running(settings, folder, broker_port):
    folder.mkdir()
    gateway, stop = (
        Gateway(settings, load_models(settings), folder, Address(HOST, broker_port)),
        asyncio.Event(),
    )
    task = asyncio.create_task(gateway.run(stop))
    try:
        yield gateway
    finally:
        stop.set()
        await task


def forwarding_troubles(gateway):
    return [event.message for _, event in [*gateway.announced] if event.kind == "forwarding"]


@pytest.mark.parametrize("personal", [False, True])
async def test_over_tls_with_a_login_and_with_people_only_if_the_site_opts_in(
    head_office, mosquitto, tmp_path, personal
):
    settings = settings_in(
        tmp_path, f'site = "north"\n{head_office.section}personal = {json.dumps(personal)}'
    )
    with Client(head_office.port, "north") as office, Client(mosquitto.port, "north") as tag:
        async with running(settings, tmp_path / "data", mosquitto.port) as gateway:
            await until(lambda: gateway.is_healthy)
            people = [{"id": "1", "name": "Li Wei", "tag": "w1"}]
            await gateway.act(SetRoster(people=people, by="Ana"))
            await asyncio.to_thread(tag.send, "w1", {"sos": True, "position": 312}, "event")

            sos = await asyncio.to_thread(office.wait_for_alert, kind="sos")
            await until(lambda: any(state["alerts"] for state in office.messages("state")))
        await until(lambda: office.payloads("gateway")[-1] == b"offline")

    assert office.payloads("gateway")[0] == b"online"
    assert (sos["id"], sos["position"], sos["device"]) == (tag.alerts(kind="sos")[0]["id"], 312, "w1")
    for topic in ("alerts/#", "state"):
        assert (b"Li Wei" in b"".join(office.payloads(topic))) == personal


async def test_what_an_access_list_drops_is_not_taken_for_forwarded(
    head_office, mosquitto, tmp_path, monkeypatch
):
    monkeypatch.setattr(forwarding, "ECHO_WITHIN", 0.3)
    section = re.sub(r'"mqtts://[^"]*", ', "", head_office.section)  # only the node that is up
    settings = settings_in(tmp_path, f'site = "south"\n{section}')

    async with running(settings, tmp_path / "data", mosquitto.port) as gateway:
        gateway.report_trouble("siren/portal", "a test")
        [trouble] = await until(lambda: forwarding_troubles(gateway))

        assert "nothing that is sent comes back" in trouble
        assert gateway.ledger.cursors["forward"] == 0


async def test_a_backlog_of_several_pages_arrives_whole_and_in_order(
    head_office, mosquitto, relay, tmp_path, monkeypatch
):
    monkeypatch.setattr("gateway.store.reader.PAGE", 130)
    settings = settings_in(tmp_path, f'[forward]\nurls = ["mqtt://{HOST}:{relay.port}"]')
    relay.target_port = free_port()
    with Client(head_office.port) as office:
        async with running(settings, tmp_path / "data", mosquitto.port) as gateway:
            await until(lambda: gateway.is_healthy)
            for number in range(300):
                gateway.report_trouble(f"siren/{number}", "a test")
            await gateway.act(SetRoster(people=[], by="Ana"))  # which waits until all is stored
            expected = [event.id for _, event in gateway.ledger.announced]
            gateway.ledger.announced.clear()  # as after a restart

            relay.target_port = head_office.port
            await until(lambda: {event["id"] for event in office.alerts()} >= set(expected))

    assert [*dict.fromkeys(event["id"] for event in office.alerts(kind="siren"))] == expected


async def test_two_sites_of_one_name_are_told(head_office, mosquitto, tmp_path):
    settings = settings_in(tmp_path, f'site = "north"\n[forward]\nurls = ["{head_office.url}"]')
    with Client(head_office.port, "north") as twin:
        async with running(settings, tmp_path / "data", mosquitto.port) as gateway:
            await asyncio.to_thread(twin.wait_for, "state")
            await asyncio.to_thread(twin.publish, "state", {"gateway": "another"})

            assert "also called north" in (await until(lambda: forwarding_troubles(gateway)))[0]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (("", ""), "made the round trip"),
        (('ca_file = "ca.pem"', ""), "Name its authority in forward.ca_file"),
        (('"ca.pem"', '"acl"'), "is not a readable PEM file"),
        (('"password"', '"acl"'), "refused the login"),
    ],
)
async def test_check_tries_each_node(head_office, tmp_path, mistake, cause):
    settings = settings_in(tmp_path, f'site = "north"\n{head_office.section.replace(*mistake)}')

    checks = ForwardingConnector().checks(settings.connectors["forward"], Checkup(settings))
    attempts = [attempt for _, attempt in checks]
    down, up = await asyncio.gather(*attempts, return_exceptions=True)

    assert isinstance(down, Exception)
    assert cause in str(up)


def test_a_password_in_the_file_is_refused_and_not_repeated(tmp_path):
    with pytest.raises(InputError, match="password_file") as refusal:
        settings_in(tmp_path, '[forward]\nurls = ["mqtts://north:hunter2@hq.example"]')

    assert "hunter2" not in str(refusal.value)


IMPERSONAL_KINDS = {
    *("gas", "air_anomaly", "air_limit", "withdrawal"),
    *("risk_level", "network_risk", "settlement", "face", "breakthrough", "crowding"),
    *("reading_overdue", "no_control_value", "ventilation", "gas_rising", "cutoff", "misfire"),
    *("calibration", "head_unfit", "calibration_due", "place_differs", "siren_limits"),
}


@pytest.mark.parametrize("kind", all_kinds())
def test_no_kind_of_alert_takes_a_name_or_a_health_reason_off_the_site(kind):
    words = "42 ppm" if kind in IMPERSONAL_KINDS else "Li Wei has a racing pulse"
    given = {"id": "a1", "revision": 2, "time": "", "site": "north", "state": "raised", "severity": "warning"}
    given |= {"message": words, "action": words, "details": {"why": words}, "score": 0.9, "position": 312}
    given |= {"person": "Li Wei", "by": "Li Wei", "note": "racing pulse"}
    personal = text("notification.person", name="Li Wei", why="a racing pulse")
    given["wording"] = Wording(title=personal, message=personal, action=personal)

    shown = without_people(AlertEvent(**given, kind=kind, category=all_kinds()[kind].category))

    assert not {"Li", "racing"} & set(shown.model_dump_json().replace('"', " ").split())
    assert shown.wording is None
    assert (shown.message == words) == (kind in IMPERSONAL_KINDS)
    assert (shown.id, shown.revision, shown.position) == ("a1", 2, 312)
    if all_kinds()[kind].category == "health":
        assert (shown.kind, shown.score, shown.message) == (
            "health",
            None,
            "A worker needs checking at 312 m",
        )


async def test_watch_shows_every_site_and_which_are_offline(head_office, tmp_path):
    event = {"id": "a1", "revision": 1, "time": "2027-01-02T08:15:03Z", "site": "east", "state": "raised"}
    event |= {
        "category": "emergency",
        "kind": "sos",
        "severity": "critical",
        "message": "SOS",
        "action": "Go",
    }
    settings_in(tmp_path, f'[forward]\nurls = ["mqtt://{HOST}:{free_port()}", "{head_office.url}"]')
    screen = tmp_path / "screen"
    with Client(head_office.port, "east") as east, Client(head_office.port, "west") as west:
        east.publish("gateway", b"online", retain=True)
        east.publish("state", {"alerts": [event]}, retain=True)
        west.publish("gateway", b"offline", retain=True)
        with screen.open("wb") as out:
            watch = await asyncio.create_subprocess_exec(*COMMAND, "watch", "--all", cwd=tmp_path, stdout=out)
        try:
            await until(lambda: "Sites online: east. OFFLINE: west" in screen.read_text(), screen.read_text)
            west.publish("gateway", b"online", retain=True)
            await until(lambda: "Sites online: east, west\n" in screen.read_text(), screen.read_text)
        finally:
            watch.kill()
            await watch.wait()

    assert "east          CRITICAL" in screen.read_text()


def test_a_site_that_goes_quiet_with_no_will_is_offline():
    sites = Sites()
    for site in ("east", "west"):
        sites.hear(f"tunnel/{site}/gateway", b"online", True, now=0)
    sites.hear("tunnel/east/state", b"{}", False, now=30)

    assert sites.online(now=SILENT_AFTER + 1) == {"east": True, "west": False}


def test_a_withdrawal_and_a_face_leave_in_full_and_a_doubtful_place_without_its_words():
    rig = Rig(areas={"North": {"face": 850}})
    rig.roster(**{"Li Wei": "w1", "Ana Silva": "w2"})
    rig.renew(areas={"North": {"face": 8500}})
    rig.run(60, w1=well(800, area="North", ch4=3), w2=well(100, area="Silva's corner"))
    rig.act("comment", alert=rig.one("withdrawal").id, note="Li Wei is dizzy")

    shown = {kind: without_people(rig.one(kind)) for kind in ("withdrawal", "face", "place")}

    assert shown["withdrawal"].details["sounding"] == ["gas"]
    assert "from 850 m to 8500 m" in shown["face"].message
    assert shown["place"].message.startswith("Doubtful place")
    for event in shown.values():
        assert not any(word in event.model_dump_json() for word in ("Wei", "Silva", "dizzy"))
