"""Deletes what is old, a short transaction at a time.

Age is the time that the gateway has run since something arrived. No wall clock has a say in it, neither
the gateway's nor a device's.
"""

import sqlite3
from collections.abc import Generator
from math import ceil

import numpy as np
from pydantic_core import from_json

from gateway.config.settings import Settings
from gateway.model.times import DAY, HOUR, MINUTE
from gateway.store import packs, rollups
from gateway.store.columns import ENDLESS, Columns, Mask, Where
from gateway.store.cursors import read_cursor, write_cursor
from gateway.store.packing import first_unpacked
from gateway.store.readings import whole_step
from gateway.store.rollups import SPANS_A_BLOCK
from gateway.store.schema import last_reading, transaction
from gateway.store.sequences import save_sequences

Steps = Generator[None, None, None]  # the record is not locked between two steps

MARK_EVERY = 600  # s
AROUND_ALERTS = 10  # minutes on each side
ROWS_A_STEP = 4000
ENTRIES_A_STEP = 100
# Younger data is never deleted, even on a full disk.
YOUNGEST_READINGS, YOUNGEST_MINUTES = HOUR, DAY

RUNNING, ALERTED = "retention/running", "retention/alerted"
# Each pass goes through the readings once, in order of arrival.
FIRST_PASS, LAST_PASS = "retention/readings", "retention/history"

HELD = "EXISTS (SELECT 1 FROM holds WHERE released IS NULL AND since < {end} AND until > {start})"

# A summary that two wearers share can be shown as neither's. So the readings of the minute in which a tag
# changed hands, and the minutes of that hour, stay as long as the hours do.
IN_A_HANDOVERS_HOUR = """EXISTS (SELECT 1 FROM temp.handovers
    WHERE handovers.device = rollups.device AND minute BETWEEN block * 60 AND block * 60 + 59)"""
# Tables of devices' minutes, and the minutes on each side of those in which readings are kept longer.
KEPT_LONGER = {"alerted": AROUND_ALERTS, "temp.handovers": 0}


class Retention:
    """`running` is the seconds for which the gateway has run on this record."""

    def __init__(self, database: sqlite3.Connection, settings: Settings, running: int) -> None:
        self._database, self._settings, self._running = database, settings, running
        self._knows_handovers = False

    def mark(self) -> None:
        """Note what has arrived by now."""
        database, soon = self._database, ceil(self._running / MARK_EVERY) * MARK_EVERY
        with transaction(database):
            write_cursor(database, RUNNING, self._running)
            database.execute("REPLACE INTO marks VALUES (?, ?)", [soon, last_reading(database)])
            database.execute(
                "DELETE FROM marks WHERE running < (SELECT max(running) FROM marks WHERE running <= ?)",
                [self._running - self._settings.storage.history_days * DAY],
            )

    def note_alerts(self) -> Steps:
        """Advisories about the equipment, such as a low battery, do not extend the retention of readings.

        Nor does the amendment of an advisory, which may come every few minutes for months.
        """
        database = self._database
        while ids := database.execute(
            "SELECT id FROM journal WHERE kind = 'alert' AND id > ? ORDER BY id LIMIT ?",
            [read_cursor(database, ALERTED), ENTRIES_A_STEP],
        ).fetchall():
            with transaction(database):
                database.execute(
                    """INSERT OR IGNORE INTO alerted
                    SELECT devices.id, time / 60000 FROM (
                        SELECT time, body FROM journal
                        WHERE id BETWEEN ? AND ? AND kind = 'alert' AND json_valid(body) LIMIT -1
                    ) CROSS JOIN json_each(
                        json_insert(json_extract(body, '$.devices'), '$[#]', json_extract(body, '$.device'))
                    ) CROSS JOIN devices ON name = value
                    WHERE json_extract(body, '$.severity') != 'advisory'
                    OR json_extract(body, '$.category') != 'device' AND (
                        json_extract(body, '$.amended') IS NOT TRUE OR json_extract(body, '$.by') IS NOT NULL
                    )""",
                    [*ids[0], *ids[-1]],
                )
                write_cursor(database, ALERTED, *ids[-1])
            yield

    def expire(self) -> Steps:
        storage = self._settings.storage
        readings, history = (
            self._arrived_by(days * DAY) for days in (storage.readings_days, storage.history_days)
        )
        if "influxdb" in self._settings.connectors:
            readings = min(readings, read_cursor(self._database, "influxdb/readings"))
        if read_cursor(self._database, "sequences") < self._arrived_by(YOUNGEST_READINGS / 2):
            save_sequences(self._database)  # on a small site the writer seldom does
        yield from self._delete_readings(FIRST_PASS, readings, KEPT_LONGER)
        yield from self._delete_readings(LAST_PASS, min(readings, history), {})
        yield from self._delete_rollups(MINUTE, self._arrived_by(storage.minutes_days * DAY))
        yield from self._delete_rollups(HOUR, history)

    def make_room(self) -> Steps:
        """Oldest first, and whether or not InfluxDB has them. The caller stops once there is room."""
        yield from self._delete_readings(FIRST_PASS, self._arrived_by(YOUNGEST_READINGS), KEPT_LONGER)
        yield from self._delete_rollups(MINUTE, self._arrived_by(YOUNGEST_MINUTES))

    def _arrived_by(self, age: float) -> int:
        """The last reading that is at least so old."""
        query = "SELECT reading FROM marks WHERE running <= ? ORDER BY running DESC LIMIT 1"
        return int((self._database.execute(query, [self._running - age]).fetchone() or [0])[0])

    def _list_handovers(self) -> None:
        """Once a round, and without locking the record."""
        if not self._knows_handovers:
            self._database.executescript(
                """DROP TABLE IF EXISTS temp.handovers;
                CREATE TEMP TABLE handovers (device INTEGER, minute INTEGER, PRIMARY KEY (device, minute));
                INSERT OR IGNORE INTO temp.handovers SELECT devices.id, time / 60000 FROM journal
                CROSS JOIN devices ON name = iif(json_valid(body), json_extract(body, '$.tag'), NULL)
                WHERE kind = 'assignment'"""
            )
            self._knows_handovers = True

    def _delete_readings(self, cursor: str, last: int, also_kept: dict[str, int]) -> Steps:
        """A step of packs is made again from what it keeps. Only the swap locks the record."""
        database = self._database
        # Until they are rolled up, and their numbers saved, the readings themselves are the only trace.
        last = min(last, read_cursor(database, rollups.CURSOR), read_cursor(database, "sequences"))
        last = min(last, (first_unpacked(database) or ENDLESS) - 1)
        while read_cursor(database, cursor) < last:
            self._list_handovers()
            with transaction(database, writes=False):
                grounds = self._grounds(cursor)
                after = read_cursor(database, cursor)
                step = packs.step_after(database, after) or (last, last)
                upto = min(last, step[1])
                columns = whole_step(database, *step)
                kept = ~Where(after=after, last=upto).mask(columns.whole) | self._kept(columns, also_kept)
            rows = None if kept.all() else packs.make(columns.take(kept), *step)
            with transaction(database):
                if self._grounds(cursor) == grounds:
                    if rows is not None:
                        database.execute("DELETE FROM packs WHERE last = ?", [step[1]])
                        packs.add(database, rows)
                    write_cursor(database, cursor, upto)
            yield

    def _grounds(self, cursor: str) -> tuple[object, ...]:
        """If any of this changes during a step, the step is taken again."""
        return self._holds(), *(read_cursor(self._database, each) for each in (cursor, rollups.CORRECTIONS))

    def _holds(self) -> list[tuple[int, int]]:
        return self._database.execute("SELECT since, until FROM holds WHERE released IS NULL").fetchall()

    def _kept(self, columns: Columns, also_kept: dict[str, int]) -> Mask:
        quantities, times = self._settings.all_quantities, columns["time"]
        kept = columns.has(key for key, quantity in quantities.items() if quantity.group == "ground")
        for since, until in self._holds():
            kept |= (times >= since) & (times < until)
        if not also_kept or not len(columns):
            return kept
        # A device and a minute as one number, so that each pair is asked about once.
        minutes = times // 60_000
        first, width = int(minutes.min()), int(np.ptp(minutes)) + 1
        pairs = columns["device"] * width + minutes - first
        near = " OR ".join(
            f"""EXISTS (SELECT 1 FROM {table} WHERE device = value / :width
            AND minute BETWEEN value % :width + :first - {around} AND value % :width + :first + {around})"""
            for table, around in also_kept.items()
        )
        [(found,)] = self._database.execute(
            f"SELECT json_group_array(value) FROM json_each(:pairs) WHERE {near}",
            {"pairs": str(np.unique(pairs).tolist()), "first": first, "width": width},
        )
        return kept | np.isin(pairs, from_json(found))

    def _delete_rollups(self, span: int, last: int) -> Steps:
        database, length = self._database, span * SPANS_A_BLOCK * 1000
        held = HELD.format(start=f"block * {length}", end=f"(block + 1) * {length}")
        expired = f"""span = ?1 AND block = ?2 AND NOT ({IN_A_HANDOVERS_HOUR}
            AND EXISTS (SELECT 1 FROM blocks WHERE span = {HOUR} AND block = ?2 / 60))"""
        if span == HOUR:  # with the minutes that were kept for handovers
            expired = f"""span = ?1 AND block = ?2
                OR span = {MINUTE} AND block BETWEEN ?2 * 60 AND ?2 * 60 + 59
                AND block NOT IN (SELECT block FROM blocks WHERE span = {MINUTE})"""
        oldest = f"SELECT span, block FROM blocks WHERE span = ? AND reading <= ? AND NOT {held} LIMIT 1"
        while database.execute(oldest, [span, last]).fetchall():
            self._list_handovers()
            with transaction(database):
                for block in database.execute(oldest, [span, last]).fetchall():  # unless it is held by now
                    deleted = database.execute(
                        f"""DELETE FROM rollups WHERE (span, block, device, start) IN (
                            SELECT span, block, device, start FROM rollups WHERE {expired} LIMIT ?3)""",
                        [*block, ROWS_A_STEP],
                    )
                    if deleted.rowcount < ROWS_A_STEP:
                        database.execute("DELETE FROM blocks WHERE span = ? AND block = ?", block)
            yield
