"""What to read and which plies to take, as plain data that can be sent to another process."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._book import position_text
from .errors import UsageError

Texts = str | Iterable[str] | None
Source = tuple[str, bytes] | str | bool

# Filters that a game must pass once for each value, where any other list means "any of".
REPEATED = ("player", "tag", "position", "fate", "where")
SWITCHES = ("titled", "untitled", "no-bots", "dedup")


def texts(value: Texts) -> list[str]:
    return [] if value is None else [value] if isinstance(value, str) else list(value)


def sources(value: Any) -> list[Source]:
    if hasattr(value, "__arrow_c_stream__"):
        return [("table", _native.stream_bytes(value.__arrow_c_stream__()))]
    if isinstance(value, (bytes, bytearray)):
        return [("bytes", bytes(value))]
    if isinstance(value, str) and is_pgn(value):
        return [("text", value.encode())]
    if isinstance(value, (str, os.PathLike)):
        return [os.path.expanduser(os.fspath(value))]
    if isinstance(value, Iterable):
        return [source for item in value for source in sources(item)]
    raise UsageError(f"{value!r} is not a path, a URL, PGN text or an Arrow table")


def is_pgn(text: str) -> bool:
    return "\n" in text or (re.match(r'\s*(\[\w+ "|1\.\s*[a-hN]\w+\s)', text) is not None and not os.path.exists(text))


def flags(filters: dict[str, Any]) -> list[tuple[str, str]]:
    """Keywords as the command line's flags."""
    found = []
    for keyword, value in filters.items():
        flag = keyword.replace("_", "-")
        is_list = isinstance(value, (list, tuple, set, frozenset))
        values = list(value) if is_list else [value]
        if value is None or (flag in SWITCHES and not value):
            continue
        if flag in SWITCHES:
            found.append((flag, ""))
        elif flag in REPEATED:
            found += [(flag, position_text(item) if flag == "position" else str(item)) for item in values]
        elif isinstance(value, tuple) and len(value) == 2 and flag in ("rating", "plies", "date"):
            found.append((flag, "..".join("" if end is None else str(end) for end in value)))
        else:
            found.append((flag, ",".join(map(str, values))))
    return found


@dataclass(frozen=True)
class Plan:
    sources: list[Source]
    flags: list[tuple[str, str]]
    threads: int | None
    strict: bool
    progress: bool | None

    def native(self, shard: tuple[int, int] | None = None) -> _native.Scan:
        return _native.Scan(self.sources, self.flags, self.threads, self.strict, shard)


@dataclass(frozen=True)
class Choice:
    conditions: list[str] = field(default_factory=list)
    per_game: int | None = None
    balance: str | None = None
    per_group: int | None = None
    shuffle: bool = False
    flip: bool = False
    seed: int = 0
    memory: int = 512 << 20
    temp_dir: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if self.per_group is not None and self.balance is None:
            raise UsageError("per_group needs balance")
        if any(number is not None and number < 1 for number in (self.per_game, self.per_group)) or self.seed < 0:
            raise UsageError("per_game and per_group must be above 0, and the seed not below it")
