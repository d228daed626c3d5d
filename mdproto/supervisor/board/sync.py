"""Where a checkout's writes go. `LocalSync` keeps them here, and `remote/sync.py` pushes them."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from mdproto.project.remote.trust import Command
    from mdproto.supervisor.board.checkout import Checkout


class Sync(Protocol):
    pulls: bool  # whether a write pulls first, which may change the files on disk

    def is_offline(self) -> bool:
        """Whether writes fail because the remote cannot be used."""

    def obstacle(self, branch: str) -> str:
        """Why nothing can be written to this branch, or an empty string."""

    def look(self, checkout: Checkout) -> None:
        """Set the checkout's `hold` and `pushed` from what was last fetched."""

    def pushing(self, kind: str, subject: str = "") -> AbstractContextManager[None]:
        """Say what the writes inside are for. A refused push holds back only those with the same purpose."""

    def unallowed(self, commands: list[Command]) -> str:
        """Why these commands may not run here, or an empty string. Whoever can push can change them."""


class LocalSync:
    pulls = False

    def is_offline(self) -> bool:
        return False

    def obstacle(self, branch: str) -> str:
        return ""

    def look(self, checkout: Checkout) -> None:
        pass

    def pushing(self, kind: str, subject: str = "") -> AbstractContextManager[None]:
        return nullcontext()

    def unallowed(self, commands: list[Command]) -> str:
        return ""
