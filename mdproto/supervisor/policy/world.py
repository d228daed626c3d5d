"""The project, as far as the supervisor's decisions depend on it."""

from __future__ import annotations

from dataclasses import dataclass, field

from mdproto.protocol.order import holds_files
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.states import ACCEPTED, State
from mdproto.protocol.vocabulary import PM


@dataclass(frozen=True)
class Limits:
    """The settings of the same names."""

    stop_grace: float = 60
    timeout: float = 3600
    idle_timeout: float = 900
    backoff: float = 5
    failure_limit: int = 3
    max_runs: int = 20
    slots: int = 1
    max_parallel: int = 8
    task_budget: float | None = None
    daily_budget: float | None = None
    task_token_budget: int | None = None
    daily_token_budget: int | None = None
    parallel: str = "roles"
    review: str = "task"
    max_rejections: int = 3


@dataclass(frozen=True)
class TaskView:
    id: str
    state: State | None
    owners: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    priority: int = 2
    has_branch: bool = False  # it has work that has yet to land, or to be put away
    abandoned: bool = False
    held: str = ""  # why it has to be left alone for now
    needs_plan: bool = False
    failure_limit: int | None = None
    max_runs: int | None = None
    unblocked: str = ""  # the commit that last unblocked it; counters start again from there
    submissions: int = 0
    rejections: int = 0
    by_the_pm: bool = False  # its submission is the PM's own work
    question: str = ""  # one that it has not been blocked with yet
    stuck: str = ""  # why it is accepted, and its code does not land without the PM
    miswritten: bool = False  # its Outcome line is missing, or no longer true

    @property
    def is_finished(self) -> bool:
        return self.state in ACCEPTED and (self.abandoned or not (self.has_branch or self.stuck))

    @property
    def holds_files(self) -> bool:
        return holds_files(self.state, has_branch=self.has_branch, abandoned=self.abandoned)


@dataclass(frozen=True)
class RoleView:
    name: str
    limits: Limits = Limits()
    has_runner: bool = True
    stop_now: str | None = None
    problem: str = ""  # why its runner cannot be started
    settings: str = ""  # a digest, which changes when the PM mends them


@dataclass(frozen=True)
class World:
    tasks: dict[str, TaskView] = field(default_factory=dict)  # in board order
    roles: dict[str, RoleView] = field(default_factory=dict)
    limits: Limits = Limits()
    status: ProjectStatus = ProjectStatus.ACTIVE
    hold: str = ""  # why nothing may be launched, admitted or landed
    settling: bool = False  # a save of the PM's has yet to take effect
    verifiers: tuple[str, ...] = (PM,)  # one role for each branch that work lands on
    work_elsewhere: bool = False  # on another machine

    def limits_of(self, role: str) -> Limits:
        return self.roles[role].limits if role in self.roles else self.limits


@dataclass(frozen=True)
class Options:
    """The command line's."""

    until_idle: bool = False
    roles: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    max_tasks: int | None = None

    def serves(self, role: str) -> bool:
        return not self.roles or role in self.roles

    def includes(self, task: str) -> bool:
        return not self.only or task in self.only


@dataclass(frozen=True)
class Now:
    wall: float
    awake: float  # stands still while the machine sleeps, so a run's time is counted on it
    day: str = ""
