"""Compares the record and InfluxDB with what the tags sent, and with what the release had stored."""

import json
import time
from collections import Counter, defaultdict
from contextlib import closing

from gateway.store.maintenance import catch_up
from gateway.store.packing import is_migrating
from gateway.store.reader import Reader, Selection
from tests.chaos.crew import Crew, values_of
from tests.chaos.faults import FragileSite
from tests.chaos.legacy import Legacy
from tests.live import Client, output_of

SETTLES_WITHIN = 300.0  # s after the last fault


def audit(site: FragileSite, crew: Crew, legacy: Legacy | None) -> Counter:
    stored, pulses = defaultdict(list), 0
    site.gateway.wait_until_healthy()
    with closing(Reader(site.gateway.data)) as reader:
        _until(lambda: is_migrating(reader.database), False)
        catch_up(site.gateway.data)
        assert reader.database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        for _, _, device, fields in reader.readings(Selection()):
            assert device not in crew.tags or values_of(fields["seq"]).items() <= fields.items(), fields
            pulses += "heart_rate" in fields
            if "seq" in fields:
                stored[device].append(fields["seq"])
        summed = reader.database.execute(
            'SELECT sum("heart_rate.count") FROM rollups GROUP BY span'
        ).fetchall()
        assert summed == [(pulses,)] * 2, f"the minutes and hours count {summed} of {pulses} readings"
    for name, tag in crew.tags.items():
        assert sorted(stored[name]) == list(range(tag.made)), (
            f"{name}: {len(stored[name])} rows for {tag.made}"
        )

    pressed = sorted(name for name, tag in crew.tags.items() if tag.sos_at is not None)
    recorded = site.gateway.export("alerts", kind="sos", revision=1)
    assert sorted(event["device"] for event in recorded) == pressed
    with Client(site.broker.port, topics=("state",)) as client:
        _until(lambda: [_open_sos(state) for state in client.payloads("state")[-1:]], [pressed])

    totals = {name: (len(seqs), sum(seqs)) for name, seqs in stored.items()}
    query = "SELECT count(seq), sum(seq) FROM readings GROUP BY device"
    _until(lambda: {row["device"]: (row["count"], row["sum"]) for row in site.influxdb.query(query)}, totals)
    _until(lambda: _events_missing_from_influxdb(site), Counter())
    counts = {"readings": sum(tag.made for tag in crew.tags.values()), "sos": len(pressed)}
    return Counter(counts | {"released readings": _exported_as_before(site, crew, legacy) if legacy else 0})


def _exported_as_before(site: FragileSite, crew: Crew, legacy: Legacy) -> int:
    before = legacy.exported.read_text("utf-8").splitlines()
    now = output_of("export", "readings", "--json", "--data", site.gateway.data).splitlines()
    for old, new in zip(before, now[: len(before)], strict=True):
        assert new == old, f"the release exported {old}, and this exports {new}"
    assert {json.loads(line)["device"] for line in now[len(before) :]} == crew.tags.keys()
    return len(before)


def _open_sos(state: bytes) -> list[str]:
    return sorted(alert["device"] for alert in json.loads(state)["alerts"] if alert["kind"] == "sos")


def _events_missing_from_influxdb(site: FragileSite) -> Counter:
    """And those that it has too many of."""
    recorded, copied = (
        Counter((row["id"], row["revision"]) for row in rows)
        for rows in (site.gateway.export("alerts"), site.influxdb.query("SELECT id, revision FROM alerts"))
    )
    return (recorded - copied) + (copied - recorded)


def _until(observe, expected) -> None:
    deadline = time.monotonic() + SETTLES_WITHIN
    while (found := observe()) != expected:
        assert time.monotonic() < deadline, f"{str(found)[:500]} is not {str(expected)[:500]}"
        time.sleep(0.5)
