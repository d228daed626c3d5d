"""Looking up the facts for a change, and putting it to the judge."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mdproto.errors import Problem
from mdproto.project import forks, matching, trailers
from mdproto.project.actor import Actor
from mdproto.project.project import Project
from mdproto.protocol.change import Change, new_submissions
from mdproto.protocol.facts import Facts, Fault, Work
from mdproto.protocol.fields import read_names
from mdproto.protocol.findings import Finding, errors, exit_code
from mdproto.protocol.frontmatter import read_front_matter
from mdproto.protocol.judge import check
from mdproto.protocol.rules.dependencies import starts
from mdproto.protocol.snapshot import Snapshot
from mdproto.protocol.states import DONE
from mdproto.protocol.task import SubmissionBlock, Task
from mdproto.protocol.vocabulary import Lang

_FETCHED_BRANCHES = "refs/remotes/*/mdproto/*"
_HASH = re.compile(r"[0-9a-f]{4,64}")


class Refused(Problem):
    """The judge said no."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        first = errors(findings)[0]
        super().__init__(first.headline(), first.fix)
        self.findings = list(findings)
        self.exit_code = exit_code(findings)

    def words(self, lang: Lang) -> tuple[str, str]:
        first = errors(self.findings)[0]
        return first.headline(lang), first.words(lang)[1]


def judge(
    project: Project, before: Snapshot, after: Snapshot, actor: Actor, known: Facts | None = None, tip: str = "HEAD"
) -> list[Finding]:
    return check(before, after, actor.roles, gather(project, before, after, actor, known, tip))


def gather(
    project: Project, before: Snapshot, after: Snapshot, actor: Actor, known: Facts | None = None, tip: str = "HEAD"
) -> Facts:
    """`known` holds what the caller has already: `touched`, `whole` and the like. `tip`: a past commit's own id."""
    facts = (known or Facts())._replace(run=actor.run, override=actor.override)
    change = Change(before, after, actor.roles, facts)
    facts = facts._replace(
        forbidden=matching.forbidden(before, actor.roles, facts.touched),
        bad_settings=_bad_settings(change),
    )
    if before.has_board:
        facts = _with_dependencies(project, change, _with_submissions(project, change, facts, tip))
    return facts


def require(findings: list[Finding]) -> list[Finding]:
    """The warnings, if there is no error."""
    if errors(findings):
        raise Refused(findings)
    return findings


def plain_setting(snapshot: Snapshot, key: str, role: str | None = None) -> str | None:
    """A one-word setting, read without the YAML and validation imports that `check` cannot afford."""
    card = snapshot.card(role) if role else None
    pages = (card.text if card else "", snapshot.files.get(snapshot.layout.overview, ""))
    values = (read_front_matter(text).raw.get(key, "").partition(" #")[0].strip("\"' ") for text in pages)
    return next(filter(None, values), None)


def landing_ref(project: Project, snapshot: Snapshot, role: str | None = None) -> str:
    if project.seat:
        return project.seat.land_on
    name = plain_setting(snapshot, "land_on", role)
    return f"refs/heads/{name}" if name else "HEAD"


def unlanded_tasks(project: Project) -> frozenset[str]:
    """A task's branch is retired when it lands, here or on the machine that lands it."""
    if project.remote:
        return project.remote.unlanded()
    refs = project.repo.refs(trailers.TASK_BRANCHES, _FETCHED_BRANCHES)
    here = {ref.rpartition("/")[2] for ref in refs if ref.startswith(trailers.TASK_BRANCHES)}
    if fetched := {ref.rpartition("/")[2] for ref in refs} - here:
        from mdproto.git import log

        # `git pull` does not notice that a branch has gone, but it brings the landing.
        landings = log.commits(project.repo, f"--grep=^{trailers.SUBMITTED}: ", "--branches", "--remotes")
        fetched -= {task for commit in landings for task in commit.values(trailers.TASK)}
    return frozenset(here | fetched)


def started_here(project: Project) -> frozenset[str]:
    return frozenset(ref.removeprefix(trailers.TASK_BRANCHES) for ref in project.repo.refs(trailers.TASK_BRANCHES))


def submitted_paths(project: Project, commit: str, land_on: str, *, supervised: bool, task: str = "") -> list[str]:
    """What a submission would land or, if it was committed on the shared branch, what it changed."""
    task = task or (project.seat.run.tasks[0] if project.seat and project.seat.run.tasks else "")
    base = forks.fork_point(project.repo, task, land_on, commit)
    if base and (supervised or base != commit):
        return project.repo.paths_between(base, commit)
    return project.repo.paths_of(commit)


def _with_submissions(project: Project, change: Change, facts: Facts, tip: str) -> Facts:
    commits, scope = {}, facts.strict_scope
    for task, block in ((new, b) for old, new in change.tasks if new for b in new_submissions(old, new)):
        if work := _work(project, change, task, block, tip):
            commits[task.id, block.commit] = work
            scope = (plain_setting(change.before, "strict_scope", next(iter(task.owners), None)) or scope).lower()
    return facts._replace(commits=commits, strict_scope=scope)


def _work(project: Project, change: Change, task: Task, block: SubmissionBlock, tip: str) -> Work | None:
    commit = project.repo.commit_of(block.commit) if _HASH.fullmatch(block.commit) else None
    if not commit or not commit.startswith(block.commit):  # a branch may be named like a hash
        return None
    authors = read_names(block.fields.get("author", ""))
    land_on = landing_ref(project, change.before, next(iter(authors), None))
    if change.facts.historic:
        # Where another branch stood at the time is not recorded, so only the commit itself can be held against it.
        land_on = tip if land_on == "HEAD" else commit
    paths = submitted_paths(project, commit, land_on, supervised=bool(change.facts.run), task=task.id)
    paths = [path for path in paths if not change.layout.holds(path)]
    # In a run, the writer cannot borrow a co-owner's rights by naming it as the author.
    writers = change.roles if change.facts.run else authors
    work = Work(matching.forbidden(change.before, writers, paths), matching.outside(task.files, paths))
    if change.facts.run and not change.facts.historic:
        from mdproto.git import nested

        return work._replace(nested=tuple(path for path in nested.undeclared(project.repo, commit) if path in paths))
    return work


def _with_dependencies(project: Project, change: Change, facts: Facts) -> Facts:
    needed = {other for old, new in change.tasks if new and new.after and starts(old, new) for other in new.after}
    if not needed or facts.historic:
        return facts
    done = [other for other in needed if (task := change.before.find(other)) and task.state is DONE]
    abandoned: frozenset[str] = frozenset()
    if done:
        from mdproto.project.history import History

        history = History(project, change.layout).at(project.repo.head())
        abandoned = frozenset(filter(history.is_abandoned, done))
    return facts._replace(unlanded=unlanded_tasks(project), abandoned=abandoned)


def _bad_settings(change: Change) -> tuple[Fault, ...]:
    before, after, layout = change.before, change.after, change.layout
    paths = after.files if change.facts.whole else change.paths
    pages = [p for p in paths if p != layout.board and (p == layout.overview or after.card_at(p))]

    def settings_in(snapshot: Snapshot, path: str) -> str:
        yaml = read_front_matter(snapshot.files.get(path, "")).yaml.strip()
        # `init` writes settings as comments, which are not worth importing pydantic for.
        return yaml if re.search(r"(?m)^ *[^ #\n]", yaml) else ""

    if not any(settings_in(after, p) not in ("", not change.facts.whole and settings_in(before, p)) for p in pages):
        return ()
    from mdproto.project import settings

    old = set() if change.facts.whole else {(bad.path, bad.cause) for bad in settings.problems(before)}
    new = (bad for bad in settings.problems(after) if (bad.path, bad.cause) not in old)
    return tuple(Fault(bad.path, bad.line, bad.cause, bad.fix) for bad in new)
