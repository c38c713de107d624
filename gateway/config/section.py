"""What all parts of `site.toml` share."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationInfo

# Bound it with `max_length`. A count in the pattern would cost 100 kB of memory for each character.
PlainName = Annotated[str, StringConstraints(pattern=r"^[\w.-]+$")]


class Section(BaseModel):
    """A mistyped key is an error, since a limit that is silently ignored is a missed alarm."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    return (info.context or Path()) / path


RelativePath = Annotated[Path, AfterValidator(_beside_the_file)]
