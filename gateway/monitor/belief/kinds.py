"""Whether a device is a tag, which moves about, or a node."""

from typing import Final

from gateway.config.settings import FixedDevice
from gateway.monitor.devices import BODY_KEYS, TAG_KEYS, Device

# A node is moved now and then. One that makes so many moves one way in so many seconds is being carried.
CARRIED_MOVES: Final = 3
CARRIED_WITHIN: Final = 1800.0
LEAST_MOVE: Final = 25.0  # m


def is_tag(device: Device, listed: FixedDevice | None) -> bool:
    """A tag is assigned to a person, senses a body, is carried, or reports only its position.

    Once a tag, it stays one unless the settings say otherwise, since it may stand for a person.
    """
    if device.wearer != device.name:
        return True
    if listed and listed.kind:
        return listed.kind != "node"
    if not BODY_KEYS.isdisjoint(device.times):
        return True
    if device.is_put or (listed and listed.position is not None):
        return False
    tells_only_its_place = device.times.keys() <= TAG_KEYS and bool(device.times.keys() - {"battery"})
    return device.is_wearable or tells_only_its_place or _is_carried(device)


def note_move(node: Device, before: float, position: float, time: float) -> bool:
    """Count a node's move, and say whether it was more than noise."""
    began, start, moves = node.walk = node.walk or (time, before, 0)
    if abs(position - start) < LEAST_MOVE:
        return False
    way = 1 if position > start else -1
    if abs(time - began) > CARRIED_WITHIN or moves * way <= 0:
        began, moves = time, 0
    node.walk = began, position, moves + way
    return True


def _is_carried(device: Device) -> bool:
    return device.walk is not None and abs(device.walk[2]) >= CARRIED_MOVES
