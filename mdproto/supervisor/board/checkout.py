"""The PM's checkout: what is in force, what is still being typed, and the stop signals."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

from mdproto.errors import Busy, Problem
from mdproto.project import other_branch, settings
from mdproto.project.history import History
from mdproto.project.language import language
from mdproto.project.project import Project
from mdproto.project.saves.commit import commit_saves, legal_part
from mdproto.project.saves.stale import StaleGuard
from mdproto.project.settings import Settings
from mdproto.project.write.writer import Writer, write
from mdproto.protocol import verbs
from mdproto.protocol.card import Card
from mdproto.protocol.findings import ERROR
from mdproto.protocol.page import squeeze
from mdproto.protocol.signals import ProjectStatus, most_stopped
from mdproto.protocol.snapshot import Snapshot, is_utf8
from mdproto.protocol.vocabulary import PM
from mdproto.supervisor.board.quick_cancel import PassingBlocks
from mdproto.supervisor.records.journal import Journal

T = TypeVar("T")
_LEAST_QUIET = 0.02  # even with `settle: 0`, a file is read twice before it is believed
_LOCK_GRACE = 2.0
_LOCK_PATIENCE = 15.0


def _signals(files: Snapshot) -> object:
    return files.project_status, [(card.path, card.stop_now) for card in files.cards if card.stop_now]


class Checkout:
    def __init__(self, project: Project, *, dry: bool = False) -> None:
        project = project.on_the_board()
        self.project, self.repo, self.dry = project, project.repo, dry
        branch = project.board_branch
        if not branch:
            raise Problem("HEAD is detached, so the board has no branch", "Check out the board's branch first.")
        self.branch = branch
        self.head = self.repo.commit_of(branch)
        self.files = project.committed(self.head)  # in force
        self.layout = self.files.layout if self.files.has_board else project.layout_on_disk() or self.files.layout
        self.disk = self._settled = project.working(self.layout)
        self.history = History(project, self.layout, save=not dry).at(self.head)
        self.hold = ""
        self._stale = StaleGuard(project)
        self._blocks = PassingBlocks()
        self._reported: set[object] = set()
        self._settings: dict[str | None, Settings] = {}
        self._settings_from: object = None
        self.bad_settings = ""
        self.due: float | None = None  # when the last save has settled, on the monotonic clock
        if dry:
            pending = not self.files.has_board or self.settings().pm_saves == "commit"
            self.files = legal_part(project, self.files, self.disk)[0] if pending else self.files
        elif changed := [
            project.root / path for path in self.disk.changed_paths(self.files) if (project.root / path).is_file()
        ]:
            age = time.time() - max(path.stat().st_mtime for path in changed)
            self.due = time.monotonic() + self.settings().settle - max(age, 0)
        else:
            self.due = time.monotonic()

    def settings(self, role: str | None = None) -> Settings:
        """From the files in force. If they were committed broken, the last good ones."""
        source = self.files.files.get(self.layout.overview), [card.text for card in self.files.cards]
        if source != self._settings_from:
            self._settings_from = source
            try:
                roles = [None, *self.files.roles.values()]
                self._settings, self.bad_settings = {name: settings.load(self.files, name) for name in roles}, ""
            except Problem as bad:
                if not self._settings:
                    raise
                self.bad_settings = f"{bad.message}. The last good settings stay in force."
        return self._settings.get(role) or self._settings[None]

    def land_on(self, role: str | None) -> str:
        name = self.settings(role and self.files.spell(role)).land_on
        return f"refs/heads/{name}" if name else self.branch

    def verifiers(self) -> tuple[str, ...]:
        """One role for each branch that work lands on. The full suite runs there, with that role's settings."""
        by_branch: dict[str, str] = {}
        for role in (PM, *self.files.roles.values()):
            by_branch.setdefault(self.land_on(role), role)
        return tuple(by_branch.values())

    def look(self) -> None:
        self.branch = self.project.recorded_branch or self.branch  # it may have been renamed, or another chosen
        head = self.repo.commit_of(self.branch)
        moved = head != self.head
        self.hold = self.obstacle()
        if moved:
            files = self.project.committed(head, self.layout).reusing(self.files)
            self.history.at(head)
            self.head, self.files = head, files
        if not self.files.has_board:
            self.hold = self.hold or f"{self.layout.board} is not on the branch"
        try:
            disk = self._read_disk()
        except Problem as problem:
            self.hold = problem.message
            return
        now = time.monotonic()
        if disk.files != self.disk.files:
            typed = bool(disk.changed_paths(self.files))
            # A commit changes the files too, and a busy team must not keep a save from ever settling.
            quiet = self.settings().settle if typed and not (moved and self.due) else 0
            # Quiet counts from the save, not from our noticing it: a busy turn can be longer than the PM's pauses.
            left = max(quiet, _LEAST_QUIET) - self._age(disk.changed_paths(self.disk))
            self.due = max(self.due or 0, now + left) if typed else now
            self.disk = disk
            self._blocks.notice(self.files, disk)
        elif moved and self.due is None:
            self.due = now

    def _read_disk(self) -> Snapshot:
        """`git switch` writes the files before it moves HEAD, so a new signal may be another branch's old one."""
        disk = self.project.working(self.layout).reusing(self.files)
        if disk.files == self.disk.files or _signals(disk) in (_signals(self.files), _signals(self.disk)):
            return disk
        deadline = time.monotonic() + _LOCK_GRACE
        while (age := self._lock_age()) is not None and age < _LOCK_GRACE and time.monotonic() < deadline:
            time.sleep(_LEAST_QUIET)
        time.sleep(_LEAST_QUIET)
        return self.project.working(self.layout).reusing(self.files)

    def _age(self, paths: list[str]) -> float:
        """Seconds since the last of these files changed. Not by mtime, which a copy or a rename carries along."""
        try:
            return max(0, time.time() - max((self.project.root / path).stat().st_ctime for path in paths))
        except OSError:
            return 0

    def obstacle(self) -> str:
        if operation := self.repo.operation():
            return f"{operation} is under way"
        if self.repo.branch_ref() != self.branch:
            why = other_branch.refusal(self.repo, self.branch)
            return f"{why.message}. {why.fix}"
        if (self._lock_age() or 0) > _LOCK_GRACE:
            return f"git's index is locked. If no git command is open, delete {self.repo.git_dir / 'index.lock'}"
        return ""

    def git_is_at_work(self) -> bool:
        """The index is locked, but not for so long that it needs a person."""
        return (age := self._lock_age()) is not None and age < _LOCK_PATIENCE

    def _lock_age(self) -> float | None:
        try:
            return time.time() - (self.repo.git_dir / "index.lock").stat().st_mtime
        except FileNotFoundError:
            return None

    def write(self, plan: Callable[[Writer], T]) -> T:
        def on_our_branch(writer: Writer) -> T:
            if writer.ref != self.branch:
                raise Busy("HEAD has left the board's branch")
            return plan(writer)

        return write(self.project, on_our_branch, patience=1)

    def settle(self, journal: Journal) -> None:
        """Let the last save take effect, once it has been quiet for long enough."""
        if self.due is None or time.monotonic() < self.due:
            return
        # A file that is gone or empty says nothing, and so cannot clear a signal.
        self._settled = self._settled.replace({path: text for path, text in self.disk.files.items() if text.strip()})
        if not self.hold:
            self.write(lambda writer: self._take_effect(writer, journal))
            self.due = None
            self.look()

    def _take_effect(self, writer: Writer, journal: Journal) -> None:
        saved = self.project.working(self.layout).reusing(self.disk)
        if saved.files != self.disk.files:
            return
        for restored in self._stale.reconcile(writer, saved):
            conflict = bool(restored.conflict_tasks)
            journal.say("stale-save", restored.message, needs_pm=conflict, backup=str(restored.backup))
            saved = self.disk = saved.replace({restored.path: restored.text})
        if self.settings().pm_saves != "commit":
            return
        self._blocks.commit(writer, saved)
        saves = commit_saves(writer, saved)
        if saves.commit:
            journal.say("saved", f"committed the PM's save as {saves.commit[:7]}", commit=saves.commit)
        for finding in saves.findings:
            if finding.identity not in self._reported:
                lang = language(self.files)
                text, serious = finding.as_text(lang), finding.severity == ERROR
                journal.say("finding", text, needs_pm=serious, task=finding.task, finding=finding.as_json(lang))
        self._reported = {finding.identity for finding in saves.findings}

    def pending_tasks(self) -> set[str]:
        """Tasks that the file on disk does not have as they are in force."""
        old, new = self.files.board, self.disk.board
        keys = new.changed_keys(old) if new.text != old.text else []
        return {
            key for key in keys if key in old and (key not in new or squeeze(old[key].text) != squeeze(new[key].text))
        }

    def _signal_texts(self, path: str) -> list[str]:
        """A signal acts as soon as it is saved, and is cleared once that has settled or was committed."""
        now, committed = self.disk.files.get(path), self.files.files.get(path)
        texts = [now] if now == committed else [now, self._settled.files.get(path, committed)]
        return [text for text in texts if text]

    def stop_now(self, card: Card) -> str | None:
        for text in self._signal_texts(card.path):
            if reason := (card if text == card.text else Card(card.path, text)).stop_now:
                return reason
            if not is_utf8(text) and "\0" in text:
                return f"{card.path} cannot be read. Save it as UTF-8"
        return None

    def project_status(self) -> ProjectStatus:
        pages = {path: self._signal_texts(path) for path in self.files.status_pages}
        settled = {path: texts[-1] for path, texts in pages.items() if texts and texts[-1] != self.disk.files.get(path)}
        earlier = [Snapshot(settled, self.layout).project_status] if settled else []
        return most_stopped([self.disk.project_status, *earlier])

    def for_agents(self) -> Snapshot:
        """The files in force, with the signals as they act now."""
        files = self.files
        for card in self.files.cards:
            if (reason := self.stop_now(card)) != card.stop_now:
                files = verbs.set_stop(files, card.role, reason or "").after
        status = self.project_status()
        if status is not files.project_status:
            status = ProjectStatus.PAUSED if status is ProjectStatus.UNKNOWN else status
            files = verbs.set_project_status(files, status).after
        return files
