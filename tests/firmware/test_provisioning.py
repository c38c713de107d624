"""`device add`, `list` and `remove`."""

import json

import pytest

from firmware.sensors import gas
from gateway.model.errors import InputError
from gateway.provisioning.hardware import WiredTransmitter
from tests.live import output_of


def test_secrets_are_private_and_never_printed(workshop):
    said = workshop.run(
        "device", "add", "w1", "--kind", "wearable", "--broker", "mqtt://10.0.0.2", "--no-tls"
    )
    said += output_of("device", "list", "--data", workshop.data)
    listed = output_of("device", "list", "--data", workshop.data, "--json")

    config = json.loads((workshop.data / "devices/w1/config.json").read_text())
    assert config["wifi"] == {"ssid": "tunnel", "password": "wifi secret"}
    files = (workshop.data / "mosquitto/passwords").read_text()
    assert all(
        secret not in said + listed + files for secret in ("wifi secret", config["broker"]["password"])
    )
    assert [(row["name"], row["broker"]) for row in json.loads(listed)] == [("w1", "mqtt://10.0.0.2:1883")]
    made = [path for path in workshop.data.rglob("*") if path.name != ".lock"]
    assert [path for path in made if path.stat().st_mode & 0o77] == []


def test_only_the_certificate_of_an_authoritys_file_reaches_the_device(workshop):
    certificate = workshop.authority("site")
    both = workshop.folder / "both.pem"
    both.write_text(certificate.with_suffix(".key").read_text() + certificate.read_text())
    workshop.add("w1", "--broker", "mqtts://broker.test", "--ca", both)

    assert (workshop.data / "devices/w1/ca.pem").read_text() == certificate.read_text()


def test_adding_and_removing_keeps_the_sites_own_users(workshop):
    workshop.add("w1")
    passwords, acl = workshop.data / "mosquitto/passwords", workshop.data / "mosquitto/acl"
    passwords.write_text(passwords.read_text() + "screen:$7$101$a$b\n")
    acl.write_text(acl.read_text() + "user screen\ntopic read tunnel/main/state\n\n")
    before = passwords.read_text(), acl.read_text()

    workshop.add("w10")
    output_of("device", "remove", "w10", "--data", workshop.data)
    assert (passwords.read_text(), acl.read_text()) == before
    with pytest.raises(InputError, match="another user's login"):
        workshop.add("screen")
    with pytest.raises(InputError, match="no device w10"):
        workshop.run("firmware", "w10")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("w1", "", "exists already"),
        ("gateway", "", "another user's login"),
        ("../w2", "", "cannot name a device"),
        ("w2\nuser gateway", "", "cannot name a device"),
        ("w2", "--broker mqtt://10.0.0.2", "unencrypted"),
        ("w2", "--broker mqtts://10.0.0.2", "--ca FILE"),
        ("w2", "--broker mqtts://10.0.0.2 --ca site.toml", "no certificate"),
        ("w2", "--pin sos=34", "sos=34: choose one of"),
        ("w2", "--pin led=2", "led=2: choose one of 4, 13, 14, 18,"),
        ("w2", "--pin rx=16", "rx=16: choose one of"),
        ("w2", "--pin led=21", "sda and led are both on GPIO 21"),
        ("w2", "--pin siren=4", "a wearable has"),
        ("w2", "--pin 4", "NAME=VALUE"),
        ("w2", "--sensors sht31", "a wearable takes"),
        ("w2", "--gas co", "needs --kind node"),
        ("w2", "--wifi-password-file gone", "gone: No such file"),
        ("air-1", "--gas methane", "choose one of .*ch4"),
        ("air-1", "--gas co,scael=2", "scael: no such key"),
        ("air-1", "--gas co,type=double", "type: must be one of"),
        ("air-1", "--gas co --gas ch4", "same unit and register"),
        ("air-1", "--sensors battery", "a node needs"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(workshop, monkeypatch, name, options, cause):
    monkeypatch.chdir(workshop.folder)
    workshop.add("w1")
    before = set(workshop.data.rglob("*"))

    with pytest.raises(InputError, match=cause):
        workshop.add(name, *options.split())
    assert set(workshop.data.rglob("*")) == before


def test_a_transmitter_takes_just_what_the_firmware_does():
    schema = WiredTransmitter.model_json_schema()["properties"]

    assert schema.keys() == {"key", *gas.DEFAULTS}
    assert set(schema["type"]["anyOf"][0]["enum"]) == gas.TYPES.keys()
