"""The one place where a way to land is chosen."""

from __future__ import annotations

from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.landing.branches import Branches
from mdproto.supervisor.landing.direct import Direct
from mdproto.supervisor.landing.lander import Lander


def choose_lander(checkout: Checkout, branches: Branches) -> Lander:
    return Direct(checkout.project, branches)
