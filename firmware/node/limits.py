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
        self.is_reached = False
        self._config = config
        self._changing_since: int | None = None

    def judge(self, value: float | None, now: int) -> None:
        config = self._config
        if value is None:
            if self.is_reached:
                self._changing_since = None
            return
        margin = config["margin"] if self.is_reached else 0
        is_past = value - margin < config["level"] if config["below"] else value + margin >= config["level"]
        if is_past == self.is_reached:
            self._changing_since = None
            return
        if self._changing_since is None:
            self._changing_since = now
        if now - self._changing_since >= config["hold_ms" if is_past else "clear_after_ms"]:
            self.is_reached, self._changing_since = is_past, None
