"""The roles, and whoever is asking."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    VIEWER = "viewer"
    OPERATOR = "operator"
    MEDIC = "medic"
    ADMIN = "admin"


@dataclass(frozen=True, slots=True)
class Caller:
    """With no role it is the command line, which whoever can read the data folder may use."""

    name: str
    role: Role | None
    address: str | None = None
    expires: float | None = None

    @property
    def is_local(self) -> bool:
        return self.role is None

    @property
    def may_operate(self) -> bool:
        return self.role is not Role.VIEWER

    @property
    def may_see_reasons(self) -> bool:
        """Of health alerts. An operator must know what help to send."""
        return self.is_local or self.role in (Role.OPERATOR, Role.MEDIC)

    @property
    def may_update(self) -> bool:
        """The code of tags."""
        return self.is_local or self.role is Role.ADMIN

    @property
    def may_annul(self) -> bool:
        return self.is_local or self.role in (Role.MEDIC, Role.ADMIN)
