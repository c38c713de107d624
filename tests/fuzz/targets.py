"""One function for each parser, with inputs to start from. Each may raise only what its callers catch."""

from tests.fuzz import boards, files, messages, record, typed
from tests.fuzz.target import TARGETS

__all__ = ["TARGETS", "boards", "files", "messages", "record", "typed"]
