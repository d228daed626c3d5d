"""What the board asks of the forge, as values that another thread can act on."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from mdproto.forges.accounts import token_variable
from mdproto.project.project import Project
from mdproto.project.remote import trust
from mdproto.project.remote.branches import was_run_elsewhere
from mdproto.project.remote.leases import holder_id
from mdproto.project.submissions import submission
from mdproto.project.submissions.outcomes import Accepted, Outcomes
from mdproto.project.submissions.pull_records import branch_prefix
from mdproto.project.submissions.submission import ON_A_FORGE, Submission
from mdproto.protocol.imported import closing_line
from mdproto.protocol.quoting import fence_for
from mdproto.protocol.start_facts import StartFacts
from mdproto.protocol.states import ACCEPTED, SUBMITTED, State
from mdproto.protocol.task import Task
from mdproto.protocol.text import printable
from mdproto.protocol.vocabulary import Layout
from mdproto.supervisor.board.checkout import Checkout
from mdproto.supervisor.landing import test_results
from mdproto.supervisor.landing.message import landing_message
from mdproto.supervisor.landing.removed_tasks import last_version
from mdproto.supervisor.policy.availability import board_facts
from mdproto.supervisor.policy.world import Options, TaskView, World
from mdproto.wording import pulls as words
from mdproto.wording.reviewing import TEST

BASE = "+base"  # after a task's branch: all that is under it, where that is not one other pull request
_LONGEST_TEXT = 20_000
Mask = Callable[[str], str]


class Account(NamedTuple):
    role: str
    kind: str | None
    variable: str | None
    unallowed: str  # why this machine may not use it


class Wanted(NamedTuple):
    task: str
    state: State | None
    # `watch`: its pull request is left as it is, since the submission or its base is being worked on.
    stage: Literal["offer", "watch", "close"]
    repo: str
    account: Account
    address: str
    prefix: str  # of its branch
    work: Submission
    below: tuple[Submission, ...] = ()  # the lowest first
    is_a_chain: bool = False  # the last of those has a pull request, and sits on all the others
    message: str = ""
    body: str = ""
    reverted_by: str = ""
    replay_in: Layout | None = None  # for a feature, whose commits are kept
    unblocked: str = ""  # the commit that last did that
    opens_from: float = 0  # until then, opening it is left to another machine


class Wishes:
    def __init__(self, checkout: Checkout, mask: Mask) -> None:
        self._checkout, self._mask = checkout, mask
        self._texts: dict[tuple[object, ...], tuple[str, str]] = {}

    def of(self, world: World, options: Options, remote: str) -> tuple[dict[str, Project], list[Wanted]]:
        """The repositories by name, and the tasks in the order of their stacks."""
        checkout, facts = self._checkout, board_facts(world)
        there = {each.project.repo_name: each for each in checkout.everywhere()}
        views = (world.tasks[key] for key in dict.fromkeys([*facts.stacks.order, *world.tasks]))
        open_ones = [view for view in views if is_for_a_forge(view) and view.repo in there]
        known, self._texts = self._texts, {}
        found = [self._open(there[view.repo], view, facts, known) for view in open_ones]
        found += [each for repo in there.values() for each in self._finished(repo, world, remote)]
        wanted = [each for each in found if each and options.includes(each.task) and options.serves(each.work.role)]
        return {name: each.project for name, each in there.items()}, wanted

    def _open(
        self, checkout: Checkout, view: TaskView, facts: StartFacts, known: dict[tuple[object, ...], tuple[str, str]]
    ) -> Wanted | None:
        task, stacks = last_version(checkout, view.id), facts.stacks
        if not task or not (view.is_handed_in or task.pull_request) or not (wanted := _wanted(checkout, task, "watch")):
            return None
        if task.pull_request:
            outcomes = Outcomes(checkout.project, checkout.files, checkout.history)
            revert = outcomes.of([Accepted.as_if(task)._replace(done=False)])[task.id].revert
            wanted = wanted._replace(reverted_by=revert, unblocked=view.unblocked)
        if not view.is_handed_in or view.stack.landed or stacks.doubt(view) or stacks.needs_restack(view):
            return wanted
        lower = [(other, last_version(checkout, other.id)) for other in stacks.below(view)]
        works = [(other, its and submission.last_of(checkout.project, checkout.files, its)) for other, its in lower]
        below = [(other, work) for other, work in works if work and work.paths]
        is_a_chain = bool(below) and len(stacks.tops([other.id for other, _ in below])) == 1 and below[-1][0].has_branch
        source = task.text, wanted.work, checkout.settings(wanted.work.role).landing_subject
        self._texts[source] = message, body = known.get(source) or self._words(checkout, task, wanted.work)
        below_it = tuple(work for _, work in below)
        opens_from = 0 if task.pull_request else _opens_from(checkout, task.id)
        wanted = wanted._replace(below=below_it, is_a_chain=is_a_chain, opens_from=opens_from)
        return wanted._replace(stage="offer", message=message, body=body)

    def _finished(self, checkout: Checkout, world: World, remote: str) -> Iterator[Wanted | None]:
        prefix = f"{ON_A_FORGE}{remote}/{branch_prefix(checkout.project)}"
        for key in dict.fromkeys(ref.removeprefix(prefix).removesuffix(BASE) for ref in checkout.code.refs(prefix)):
            task, view = checkout.files.find(key), world.tasks.get(key)
            if task and task.state in ACCEPTED and (not view or view.is_finished):
                yield (
                    _wanted(checkout, task, "close") if checkout.of_task(key).code.root == checkout.code.root else None
                )

    def _words(self, checkout: Checkout, task: Task, work: Submission) -> tuple[str, str]:
        test = test_results.result_of(checkout, task.id, work.role, work.commit)
        output = test_results.output_of(checkout.project, test.run) if test.run else ""
        parts = [
            self._as_text(f"{task.id} · {task.title}\n\n{task.typed_description}"),
            TEST[test.result](),
            self._as_text(output),
            words.SELF_TEST(role=f"`{work.role}`"),
            self._as_text(task.submissions[-1].fields.get("test", "")),
            words.SUBMITTED_AS(commit=f"`{work.commit}`"),
            closing_line(task),  # whoever merges by hand may write another message
        ]
        return landing_message(checkout.code, checkout.files, task, work), "\n\n".join(filter(None, parts))

    def _as_text(self, text: str) -> str:
        """In a code block, it mentions nobody, closes no issue and loads no picture."""
        text = printable(self._mask(text)).strip()[:_LONGEST_TEXT]
        return text and f"{fence_for(text)}text\n{text}\n{fence_for(text)}"


def is_for_a_forge(view: TaskView) -> bool:
    has_work = view.has_branch or (view.is_parent and view.state is SUBMITTED)
    return has_work and not view.abandoned and view.stack.target.rpartition(":")[2].startswith(ON_A_FORGE)


def _opens_from(checkout: Checkout, key: str) -> float:
    """The machine that ran the task has its test's output, and gets a `lease` in which to open the pull request."""
    remote, submitted = checkout.project.remote, checkout.history.last_move(key, SUBMITTED)
    if not (remote and submitted):
        return 0
    refs, me = remote.within(checkout.project).refs, holder_id(checkout.within("").project)
    return submitted.time + checkout.settings().lease if was_run_elsewhere(checkout.code, refs, key, me) else 0


def account_of(checkout: Checkout, role: str) -> Account:
    settings, own = checkout.settings(role), checkout.within("").settings(role)
    unallowed = checkout.sync.unallowed(
        list(dict.fromkeys([*trust.to_use_the_forge(settings), *trust.to_use_the_forge(own)]))
    )
    return Account(role, settings.forge, token_variable(checkout.project, checkout.files, own), unallowed)


def _wanted(checkout: Checkout, task: Task, stage: Literal["watch", "close"]) -> Wanted | None:
    work = submission.last_of(checkout.project, checkout.files, task)
    if not work or not work.target.startswith(ON_A_FORGE):
        return None
    if task.was_handed_in_as_a_parent and not task.branch:  # its children have landed by themselves
        return None
    account = account_of(checkout, checkout.files.spell(work.role))
    wanted = Wanted(
        task.id,
        task.state,
        stage,
        checkout.project.repo_name,
        account,
        task.pull_request,
        branch_prefix(checkout.project),
        work,
    )
    return wanted._replace(replay_in=checkout.layout) if task.was_handed_in_as_a_parent else wanted
