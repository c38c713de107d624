"""The site's gas limits, judged on the node so that its siren needs no gateway."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Level:
    """One level of one limit. Once reached, it stands until the air is measured and found sound."""

    def __init__(self, config: "dict[str, Any]") -> None:
        self.quantity: str = config["quantity"]
        self.is_critical: bool = config["critical"]
        self.name = f"{self.quantity} {config['level']}"
        self.danger = self.quantity, config["below"]
        self.is_reached = False
        self.config = config
        self._changing_since: int | None = None

    def is_past(self, value: float) -> bool:
        level, margin = self.config["level"], self.config["margin"] if self.is_reached else 0
        return bool(value - margin < level if self.config["below"] else value + margin >= level)

    def judge(self, value: float | None, now: int) -> None:
        config = self.config
        if value is None:
            if self.is_reached:
                self._changing_since = None
            return
        is_past = self.is_past(value)
        if is_past == self.is_reached:
            self._changing_since = None
            return
        if self._changing_since is None:
            self._changing_since = now
        if now - self._changing_since >= config["hold_ms" if is_past else "clear_after_ms"]:
            self.is_reached, self._changing_since = is_past, None


def take_over(old: list[Level], configs: "list[dict[str, Any]]", values: "dict[str, Any]") -> list[Level]:
    """The levels of new settings. A siren that sounds goes on until they find the air sound."""
    unchanged = [level for level in old if level.config in configs]
    levels = [Level(config) for config in configs if not any(config == same.config for same in unchanged)]
    for sounding in [level for level in old if level.is_reached and level not in unchanged]:
        heirs = [level for level in levels + unchanged if level.danger == sounding.danger]
        alike = [level for level in heirs if level.is_critical == sounding.is_critical]
        value = values.get(sounding.quantity)
        for heir in alike or [level for level in heirs if value is None or level.is_past(value)]:
            heir.is_reached = True
    return unchanged + levels
