"""What one pass over the board has decided."""

from __future__ import annotations

from dataclasses import dataclass, field

from mdproto.protocol.readiness import Reason
from mdproto.supervisor.policy.actions import LandTogether, SendBack, Start


@dataclass
class Schedule:
    layers: list[list[str]]
    start: list[Start] = field(default_factory=list)
    waiting: dict[str, Reason] = field(default_factory=dict)
    moves: list[LandTogether | SendBack] = field(default_factory=list)  # they come before any start
