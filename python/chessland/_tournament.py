"""Tournaments among built-in players, UCI engines and Python functions."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

from . import _native
from ._jobs import Run, printable, warn
from ._tables import Table
from .errors import ChesslandWarning


@dataclass(frozen=True)
class Position:
    """What a player is shown on its turn."""

    fen: str
    legal_moves: list[str]
    """In UCI. There is at least one."""

    def board(self) -> Any:
        """As a python-chess board."""
        import chess

        return chess.Board(self.fen)


Player = str | Callable[[Position], object]


def tournament(
    players: Iterable[Player] | Mapping[str, Player],
    *,
    games: int = 10,
    seed: int = 1,
    against_roster: bool = False,
    threads: int | None = None,
    out: str | PathLike[str] | None = None,
) -> Table:
    """Plays `games` for each ordered pair of players, and gives the table of ratings.

    A player is a name as the command takes it, such as "random_move" or "uci:./engine", or a function from a `Position`
    to a move in UCI or SAN or as a python-chess move. A function goes by its own name, or by its key in a dict. It is
    called from several threads unless `threads` is 1. An illegal move forfeits the game, and an exception ends the
    tournament.

    With `against_roster`, each player meets built-in ones of its own strength instead, at their known ratings. `out`
    is a folder for the games and the tables.
    """
    if isinstance(players, str):
        players = [players]
    failures: list[BaseException] = []
    is_over = False

    def seated(function: Callable[[Position], object]) -> Callable[[str, list[str]], str]:
        def choose(fen: str, legal_moves: list[str]) -> str:
            if failures or is_over:
                return ""
            try:
                return str(function(Position(fen, legal_moves)))
            except BaseException as failure:
                failures.append(failure)
                raise

        return choose

    def check() -> None:
        if failures:
            raise failures[0]

    named = (
        players.items() if isinstance(players, Mapping) else [(getattr(it, "__name__", "player"), it) for it in players]
    )
    entrants = [player if isinstance(player, str) else (name, seated(player)) for name, player in named]
    try:
        ratings, forfeits = Run(
            _native.tournament(entrants, games, seed, threads, against_roster, out), check=check
        ).only()
    finally:
        is_over = True
    if forfeits:
        warn(ChesslandWarning(f"{len(forfeits):,} games ended by forfeit, the first as {printable(forfeits[0])}"))
    return Table([ratings])
