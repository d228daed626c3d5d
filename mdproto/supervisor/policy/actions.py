"""What the policy asks for."""

from __future__ import annotations

from dataclasses import dataclass

from mdproto.protocol.run_kinds import KINDS, RunKind, Traits
from mdproto.wording.message import Message


@dataclass(frozen=True)
class Start:
    kind: RunKind
    role: str
    tasks: tuple[str, ...]
    earlier: tuple[str, ...] = ()  # for work, runs with refusals to pass on; for a test, the run that submitted

    @property
    def traits(self) -> Traits:
        return KINDS[self.kind]


@dataclass(frozen=True)
class AskToLeave:
    run: str
    reason: Message


@dataclass(frozen=True)
class WarnOfTimeout:
    run: str


@dataclass(frozen=True)
class Terminate:
    run: str
    ending: str
    reason: Message


@dataclass(frozen=True)
class Kill:
    run: str


@dataclass(frozen=True)
class Conclude:
    """What a run came to. There is nothing to carry out: it is recorded, so that a replay compares it."""

    run: str
    progress: bool
    block: Message | None


@dataclass(frozen=True)
class Block:
    task: str
    reason: Message


@dataclass(frozen=True)
class Land:
    task: str


@dataclass(frozen=True)
class Retire:
    """Put away the worktree and branch of a task that will never land."""

    task: str


@dataclass(frozen=True)
class WriteOutcomes:
    """Make the Outcome lines of these tasks true."""

    tasks: tuple[str, ...]


@dataclass(frozen=True)
class Say:
    event: str
    message: Message
    needs_pm: bool = False


@dataclass(frozen=True)
class Exit:
    code: int


@dataclass(frozen=True)
class Sleep:
    """Nothing changes by itself for this long. None: not until something happens."""

    seconds: float | None


Action = (
    Start
    | AskToLeave
    | WarnOfTimeout
    | Terminate
    | Kill
    | Conclude
    | Block
    | Land
    | Retire
    | WriteOutcomes
    | Say
    | Exit
    | Sleep
)
