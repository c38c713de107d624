"""Alerts about the gateway itself and its connections."""

from gateway.model.alert_kinds import KINDS, Trouble
from gateway.model.wording import Words, text
from gateway.monitor.conditions import Condition

STORAGE = Trouble("storage")
DISK = Trouble("disk")
RECORD = Trouble("record")
INPUT = Trouble("input")
OFFLINE = Trouble("offline", category="device", severity="advisory")
UNMAPPED = Trouble("unmapped", category="device")
SIREN = Trouble("siren")
RELAY = Trouble("relay", severity="critical")
BROKER = Trouble("broker", severity="critical")
UPDATES = Trouble("updates", severity="advisory")
INFLUXDB = Trouble("influxdb", severity="advisory")
NOTIFICATION = Trouble("notification")
ROSTER = Trouble("roster")
CONFIGURATION = Trouble("configuration")
RESTART = Trouble("restart", severity="advisory")
MONITOR = Trouble("monitor")
REFUSED = Trouble("refused")
FORWARDING = Trouble("forwarding", severity="advisory")
HEARTBEAT = Trouble("heartbeat", severity="advisory")


def trouble_condition(subject: str, cause: Words, time: float) -> Condition:
    """The subject is a kind or, where a site has several of that kind, `KIND/NAME`, as `siren/portal`."""
    kind, _, name = subject.partition("/")
    trouble = KINDS.get(kind)
    if not isinstance(trouble, Trouble):
        raise KeyError(f"no trouble is declared as {kind!r}")
    message = text("alert.because", message=text(f"trouble.{kind}.what", name=name), why=cause)
    action, details = text(f"trouble.{kind}.action"), {"name": name} if name else {}
    return Condition(kind, trouble.severity, message, action, time, details=details)
