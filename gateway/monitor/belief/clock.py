"""When a reading was taken.

An old `ts` is either a backlog or a slow clock. A backlog catches up, and a slow clock keeps pace.
"""

from typing import Final

from gateway.model.quantities import MONITORED
from gateway.model.readings import MOST_AHEAD, Reading
from gateway.model.wording import duration, text
from gateway.monitor.devices import NEVER, Device, Sample

JITTER: Final = 5.0  # s by which a reading may be delayed, and still be current
KEEPS_PACE_FOR: Final = 10.0  # s, after which a steady lag is taken for the clock's
LONGEST_PACE: Final = 3600.0  # s between two readings; a daily upload of old rows is no slow clock
PACE_TOLERANCE: Final = 0.2  # a backlog that gains less than this on the gateway's clock is not catching up
LAG_KEPT_FOR: Final = 120.0  # s for which a lag outlasts current readings: two devices may share a name
SKIP_KEPT_FOR: Final = 900.0  # s in which a device may still send the numbers that it skipped

AT_ARRIVAL: Final = text("clock_fault.at_arrival")


def set_time(device: Device, reading: Reading, sample: Sample) -> None:
    """Sets the sample's time, and says how far to trust it."""
    lag = reading.arrived - reading.time - reading.behind
    if reading.bad_clock:
        sample.clock_fault = AT_ARRIVAL
    elif reading.stamped and (
        device.offset or device.lag or reading.time < device.time or not -JITTER <= lag <= JITTER
    ):
        _correct(device, reading, sample, lag)
    elif reading.rescued and not reading.stamped and device.sends_ts:
        sample.time = min(sample.time, device.time - 0.001)  # its `ts` was cut off, so it outdates nothing
    else:
        device.was_on_time = True
    sample.gap = sample.time - device.time
    if sample.gap < 0 or reading.retained:
        _note_outdated(device, reading, sample)


def note_newest(device: Device, sample: Sample) -> None:
    if sample.gap < 0:  # a clock has stepped back
        device.times = {key: measured + sample.gap for key, measured in device.times.items()}
    if sample.seq is not None and sample.seq - 1 != device.seq:
        after, noticed = device.skipped or (NEVER, NEVER)
        device.skipped = after if sample.arrived - noticed <= SKIP_KEPT_FOR else device.time, sample.arrived
    device.time, device.boot, device.seq = sample.time, sample.boot, sample.seq
    device.sends_ts, device.is_dated = sample.stamped, sample.live or sample.stamped
    device.bad_clock = sample.clock_fault is AT_ARRIVAL


def outdates(device: Device, known: float, sample: Sample) -> bool:
    """Whether what the device said at the time `known` is newer than this sample."""
    if sample.retained:  # with no `ts`, it is as old as can be
        return known > (sample.time if sample.stamped else NEVER)
    # A guessed time outdates nothing, nor does one from before the gateway's clock stepped back.
    return not device.bad_clock and sample.time < known <= sample.arrived + JITTER


def _correct(device: Device, reading: Reading, sample: Sample, lag: float) -> None:
    if reading.live and not reading.retained and reading.time != device.frozen_at:
        _learn_offset(device, reading, sample, lag)
    if reading.time == device.frozen_at and not reading.retained:
        reading.time = sample.time = reading.arrived
        sample.stamped, sample.may_be_current, sample.clock_fault = False, False, AT_ARRIVAL
        return
    # To the millisecond. Rounding to digits goes through text, and is slow.
    sample.time = round(min(reading.time + device.offset, reading.arrived) * 1000) / 1000
    # A smaller error may be a delay on the way, so the record keeps the device's own time.
    if device.offset > MOST_AHEAD:
        reading.time = sample.time
        sample.clock_fault = text("clock_fault.slow", offset=duration(device.offset))


def _learn_offset(device: Device, reading: Reading, sample: Sample, lag: float) -> None:
    """Update what is known of the device's clock. `lag` is that of the message's newest reading."""
    arrived = reading.arrived
    if _is_stepped_back(device, reading):
        device.offset, device.lag = arrived - reading.time, None
    elif abs(lag) <= JITTER or lag <= device.offset + JITTER:  # the offset is at most the lag
        if abs(lag) <= JITTER or lag < device.offset - JITTER:
            if device.offset > MOST_AHEAD:
                device.lag = device.offset, arrived - KEEPS_PACE_FOR
            device.offset = lag if abs(lag) > JITTER else 0.0
        device.was_on_time = True
        if device.lag and arrived - device.lag[1] > LAG_KEPT_FOR:
            device.lag = None
    elif device.old_ts and abs(device.old_ts[0] - (arrived - lag)) < 0.001:
        if (span := arrived - device.old_ts[1]) >= JITTER:
            _note_same_ts(device, reading, sample, span)
        sample.may_be_current = _is_unproven(device, reading)
    elif device.lag and _keeps_pace(lag - device.lag[0], arrived - device.lag[1]):
        device.offset, device.lag = lag, (lag, arrived - KEEPS_PACE_FOR)
    else:
        is_same_lag = device.lag and abs(lag - device.lag[0]) <= PACE_TOLERANCE * KEEPS_PACE_FOR
        if not (device.lag and is_same_lag and arrived - device.lag[1] <= KEEPS_PACE_FOR):
            device.lag = lag, arrived
        device.old_ts = arrived - lag, arrived
        sample.may_be_current = _is_unproven(device, reading)


def _is_unproven(device: Device, reading: Reading) -> bool:
    """Only a clock that has been right, since the device last started, can be trusted to date a backlog."""
    return not device.was_on_time or (reading.boot != device.boot and None not in (reading.boot, device.boot))


def _keeps_pace(drift: float, span: float) -> bool:
    return KEEPS_PACE_FOR <= span <= LONGEST_PACE and abs(drift) <= min(JITTER, PACE_TOLERANCE * span)


def _is_numbered_later(device: Device, reading: Reading) -> bool:
    if reading.seq is None or device.seq is None:
        return False
    return reading.boot == device.boot and reading.seq > device.seq


def _is_stepped_back(device: Device, reading: Reading) -> bool:
    is_dated_earlier = reading.time + device.offset + JITTER < device.time <= reading.arrived + JITTER
    is_late = reading.arrived - reading.time > JITTER
    return is_dated_earlier and is_late and not device.bad_clock and _is_numbered_later(device, reading)


def _note_same_ts(device: Device, reading: Reading, sample: Sample, span: float) -> None:
    """New values under an old `ts` show a stopped clock, unless they correct a survey's row."""
    has_changed = any(device.values.get(key, value) != value for key, value in reading.values.items())
    is_new = _is_numbered_later(device, reading) or (
        has_changed and MONITORED.keys().isdisjoint(reading.values)
    )
    if is_new and not reading.behind:
        device.frozen_at = reading.time
    elif span > MOST_AHEAD and not has_changed:
        sample.clock_fault = text("clock_fault.repeats")


def _note_outdated(device: Device, reading: Reading, sample: Sample) -> None:
    sample.is_outdated = outdates(device, device.time, sample)
    if sample.is_outdated:
        is_unsure = reading.stamped or reading.rescued
        sample.may_be_current = is_unsure and not reading.retained and not _was_skipped(device, sample)


def _was_skipped(device: Device, sample: Sample) -> bool:
    """Its number and its time both fall in a gap that a later reading left."""
    if device.skipped is None or sample.boot != device.boot or sample.seq is None or device.seq is None:
        return False
    return sample.seq < device.seq and sample.time >= device.skipped[0] - JITTER
