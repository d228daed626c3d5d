"""The parts that differ between a supervisor that works alone and one that shares a remote."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple, Protocol

from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.landing.branches import Branches, LocalBranches
from mdproto.supervisor.landing.choice import choose_lander
from mdproto.supervisor.landing.steps import ChooseLander
from mdproto.supervisor.policy.events import Event
from mdproto.supervisor.policy.state import PolicyState
from mdproto.supervisor.records.journal import Journal
from mdproto.supervisor.runs.holder import Holder, LocalHolder


class Fleet(Protocol):
    """What the loop does to keep up with other machines."""

    def joined(self, wake: Callable[[], None], is_urgent: Callable[[], bool]) -> AbstractContextManager[None]:
        """Fetch in the background and call `wake` on news. Stop waiting for the network when `is_urgent`."""

    def pull(self) -> None:
        """Bring in what was fetched, and read the checkout again."""

    def has_new_signal(self) -> bool:
        """Whether a stop signal was saved or fetched since the last `pull`."""

    def report(self) -> None:
        """Tell the PM of refused pushes, commands that are not allowed, and a remote that is back."""

    def tidy(self, state: PolicyState) -> Iterator[Event]:
        """Clear away the local work of tasks that another machine took over."""

    def keep(self, state: PolicyState) -> None:
        """Keep the leases of the tasks that can go on here, and release the rest."""

    def exit_code(self, code: int, refresh: Callable[[Callable[[], None]], PolicyState]) -> int | None:
        """None if there is more to do after all. `refresh(fetch)` fetches, and returns the state after that."""

    def status(self) -> dict[str, object]:
        """Further keys for the live status."""


class Alone:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout

    def joined(self, wake: Callable[[], None], is_urgent: Callable[[], bool]) -> AbstractContextManager[None]:
        return nullcontext()

    def pull(self) -> None:
        self._checkout.look()

    def has_new_signal(self) -> bool:
        return False

    def report(self) -> None:
        pass

    def tidy(self, state: PolicyState) -> Iterator[Event]:
        return iter(())

    def keep(self, state: PolicyState) -> None:
        pass

    def exit_code(self, code: int, refresh: Callable[[Callable[[], None]], PolicyState]) -> int | None:
        return code

    def status(self) -> dict[str, object]:
        return {}


class Mode(NamedTuple):
    holder: Holder
    branches: Branches
    fleet: Fleet
    choose_lander: ChooseLander = choose_lander


def local(checkout: Checkout, journal: Journal | None = None) -> Mode:
    holder = LocalHolder(checkout, journal or Journal(checkout.project))
    return Mode(holder, LocalBranches(checkout), Alone(checkout))
