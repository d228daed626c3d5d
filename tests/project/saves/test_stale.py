"""Saves from an old buffer, as the supervisor meets them: the guard first, then the commit of what is legal."""

from contextlib import contextmanager

import pytest

from mdproto.project import storage
from mdproto.project.actor import Actor
from mdproto.project.project import Project
from mdproto.project.saves.backups import MOST_BACKUPS, back_up
from mdproto.project.saves.commit import commit_saves
from mdproto.project.saves.stale import StaleGuard
from mdproto.project.verbs.operations import Verbs
from mdproto.project.write.writer import Writer, write
from mdproto.protocol.signals import ProjectStatus
from mdproto.protocol.snapshot import Snapshot
from tests.support import BOARD, CARDS, OVERVIEW, board, task

CARD = CARDS["Claude1"]
SUBMISSION = "- 提交:\n    时间: 2026-05-13 14:30\n    作者: Claude1\n    commit: {}\n    工件: a\n    自测: by hand\n"


class Editor:
    """A checkout under `supervise` or, with `commits` off, under `watch`."""

    def __init__(self, repo, *, commits):
        self.repo, self.commits, self.project = repo, commits, Project.at(repo.root)
        self.guard = StaleGuard(self.project)
        self.pm, self.claude, self.codex = (Verbs(self.project, Actor((r,))) for r in ("PM", "Claude1", "Codex"))

    def settle(self):
        def step(writer):
            restorations = self.guard.reconcile(writer, self.project.working())
            self.saves = commit_saves(writer, self.project.working()) if self.commits else None
            return restorations

        return write(self.project, step)

    def save(self, text, path=BOARD):
        self.repo.write(path, text)
        return self.settle()

    def states(self):
        return [str(self.repo.state(task_id)) for task_id in ("T1", "T2", "T3")]


def dispatched(text, task_id="T2"):
    return with_state(text, task_id, "草稿", "待领取")


def with_state(text, task_id, old, new):
    heading = f"任务 {task_id}\n- 状态: "
    assert heading + old in text
    return text.replace(heading + old, heading + new)


def prepared(repo, *, commits):
    repo.write(BOARD, board(task("T1", "进行中"), task("T2", "草稿", "Codex"), task("T3", "待领取", "Codex")))
    repo.commit()
    return Editor(repo, commits=commits)


@pytest.fixture(params=["supervise", "watch"])
def either(repo, request):
    return prepared(repo, commits=request.param == "supervise")


@pytest.fixture
def pm(repo):
    return prepared(repo, commits=True)


def test_a_stale_save_keeps_the_submission_and_the_dispatch_from_the_first_look(either, repo):
    typed = dispatched(repo.read())
    either.claude.submit("T1", "passed")
    expected = dispatched(repo.read())
    [restoration] = either.save(typed)
    assert repo.read() == expected
    assert restoration.backup.read_text("utf-8") == typed
    assert restoration.backup.parent == repo.root / ".mdproto" / "backups"
    assert "T1" in restoration.message
    assert either.settle() == []
    assert bool(repo.git("status", "--porcelain")) != either.commits


def test_an_editor_that_never_reloads_loses_nothing(either, repo):
    buffer = dispatched(repo.read())
    either.claude.submit("T1", "passed")
    either.save(buffer)
    either.save(buffer)
    either.codex.claim("T3")
    for number in range(4):
        buffer += f"- line {number}\n"
        assert either.save(buffer)
    assert either.states() == ["submitted", "ready", "in-progress"]
    assert repo.read().count("自测: passed") == 1
    assert "- line 3" in repo.read()


def test_a_task_dispatched_in_the_stale_buffer_stays_claimed(pm, repo):
    buffer = dispatched(repo.read())
    pm.save(buffer)
    pm.codex.claim("T2")
    [restoration] = pm.save(buffer + "- more\n")
    assert (repo.state("T2", "HEAD"), restoration.conflict_tasks) == ("in-progress", frozenset())


def test_the_pm_can_take_back_an_edit_in_a_buffer_that_is_still_stale(either, repo):
    opened = repo.read()
    either.claude.submit("T1", "passed")
    either.save(opened + "- a thought\n")
    either.save(opened)
    assert "a thought" not in repo.read()
    assert repo.state("T1") == "submitted"


def test_notes_and_added_tasks_come_back_though_dropping_them_is_legal(either, repo):
    opened, card = repo.read(), repo.read(CARD)
    either.claude.note("found a bug", "T1")
    either.claude.note("remember this")
    either.pm.add("New", "Codex")
    either.pm.block("T3", "wait")
    repo.write(CARD, card.replace("负责前端", "负责整个前端"))
    assert len(either.save(dispatched(opened))) == 2
    assert all(words in repo.read() for words in ("found a bug", "T4 · New", "wait"))
    assert either.states() == ["in-progress", "ready", "blocked"]
    assert all(words in repo.read(CARD) for words in ("remember this", "整个前端"))


def test_an_unedited_old_buffer_does_not_drop_an_agents_note(pm, repo):
    opened = repo.read(CARD)
    pm.claude.note("remember this")
    assert pm.save(opened, CARD)
    assert "remember this" in repo.read(CARD)


def test_a_write_that_was_merged_into_the_stale_file_does_not_hide_the_loss(either, repo):
    buffer = dispatched(repo.read()) + "- one\n- two\n- three\n"
    either.codex.claim("T3")
    either.settle()
    repo.write(BOARD, buffer)
    either.claude.submit("T1", "passed")
    either.claude.note("and a note", "T1")
    assert either.settle()
    assert either.states() == ["submitted", "ready", "in-progress"]
    assert either.save(buffer + "- four\n")
    assert either.states() == ["submitted", "ready", "in-progress"]
    assert "and a note" in repo.read()


def test_a_write_merged_into_a_fresh_save_survives_the_next_autosave(either, repo):
    buffer = dispatched(repo.read()) + "- one\n- two\n"
    repo.write(BOARD, buffer)
    either.claude.note("meanwhile", "T1")
    assert either.settle() == []
    assert either.save(buffer + "- three\n")
    assert "meanwhile" in repo.read()


def test_a_signal_given_before_the_stale_save_settles_hides_nothing(pm, repo):
    buffer = repo.read(CARD).replace("负责前端", "负责整个前端")
    pm.claude.note("remember this")
    repo.write(CARD, buffer)
    pm.pm.stop("Claude1", "lunch")
    [restoration] = pm.settle()
    assert all(words in repo.read(CARD) for words in ("remember this", "整个前端", "lunch"))
    assert "Conflict" not in restoration.message


def test_the_pm_can_undo_their_own_save(either, repo):
    original = repo.read()
    either.save(original + "- one\n- two\n")
    either.claude.note("meanwhile", "T1")
    either.settle()
    wanted = repo.read().replace("- one\n- two\n", "")
    assert either.save(wanted) == []
    assert repo.read() == wanted


def test_the_pm_can_undo_what_they_committed_by_hand(pm, repo):
    original = repo.read()
    repo.write(BOARD, original + "- one\n- two\n")
    repo.commit()
    assert pm.save(dispatched(original)) == []


@pytest.mark.parametrize("path", [CARD, OVERVIEW])
def test_a_signal_from_a_verb_can_be_cleared_by_hand(either, repo, path):
    original = repo.read(path)
    either.pm.stop("Claude1", "lunch") if path == CARD else either.pm.set_project_status(ProjectStatus.PAUSED)
    either.settle()
    assert either.save(original, path) == []
    assert either.save(original + "\nMore.\n", path) == []


def test_the_pm_can_insist_on_dropping_an_agents_last_note(pm, repo):
    without = repo.read(CARD)
    pm.claude.note("nonsense")
    assert "If you do mean it" not in pm.save(without, CARD)[0].message
    assert "If you do mean it" in pm.save(without, CARD)[0].message
    repo.write(CARD, without)
    repo.commit()
    assert pm.save(without.replace("负责前端", "负责整个前端"), CARD) == []


def test_a_status_line_that_pause_added_can_be_set_to_active(pm, repo):
    repo.write(OVERVIEW, "# 协作总览\n\n## 角色\n")
    repo.commit()
    pm.pm.set_project_status(ProjectStatus.PAUSED)
    assert pm.save(repo.read(OVERVIEW).replace("PAUSED", "ACTIVE"), OVERVIEW) == []


def test_a_stale_card_does_not_clear_a_stop_however_often_it_is_saved(either, repo):
    buffer = repo.read(CARD).replace("负责前端", "负责整个前端")
    either.pm.stop("Claude1", "lunch")
    for _ in range(2):
        assert either.save(buffer, CARD)
        assert Snapshot({CARD: repo.read(CARD)}).card("Claude1").stop_now == "lunch"


@pytest.mark.parametrize("keeps_the_reason", [True, False])
def test_a_task_can_be_unblocked_by_hand(pm, repo, keeps_the_reason):
    original = repo.read()
    pm.pm.block("T3", "wait")
    unblocked = dispatched(with_state(repo.read(), "T3", "阻塞", "待领取")) if keeps_the_reason else original
    assert pm.save(unblocked) == []
    assert repo.state("T3", "HEAD") == "ready"


def test_a_task_that_the_pm_unblocked_can_be_blocked_again_by_hand(pm, repo):
    pm.pm.block("T3", "wait")
    pm.save(with_state(repo.read(), "T3", "阻塞", "待领取"))
    pm.codex.claim("T3")
    assert pm.save(with_state(repo.read(), "T3", "进行中", "阻塞") + "- wait again\n") == []
    assert repo.state("T3", "HEAD") == "blocked"


def test_a_second_window_that_is_older_than_the_pms_last_save_loses_nothing_from_elsewhere(either, repo):
    opened = repo.read()
    either.codex.claim("T3")
    either.save(dispatched(repo.read()))
    assert either.save(opened + "- from the other window\n")
    assert repo.state("T3") == "in-progress"


def test_a_draft_from_a_verb_can_be_deleted_by_hand(pm, repo):
    original = repo.read()
    pm.pm.add("A mistake", "Codex", description="long\nand\nwrong")
    assert pm.save(original) == []
    assert repo.state("T4", "HEAD") is None


def test_older_notes_can_be_deleted_from_a_buffer_that_has_the_newer_ones(pm, repo):
    for text in ("first", "second", "third", "last"):
        pm.claude.note(text)
    lines = repo.read(CARD).splitlines(keepends=True)
    assert pm.save("".join(lines[:-4] + lines[-1:]), CARD) == []


def test_a_conflict_is_held_as_typed_until_the_pm_edits_it_again(pm, repo):
    buffer = with_state(dispatched(repo.read()), "T1", "进行中", "阻塞")
    pm.claude.submit("T1", "passed")
    [restoration] = pm.save(buffer)
    assert restoration.conflict_tasks == {"T1"}
    assert "阻塞" in restoration.message
    assert "提交" in restoration.message
    pm.guard = StaleGuard(pm.project)
    for text in (repo.read(), buffer):
        pm.save(text)
        assert ([(f.task, f.rule) for f in pm.saves.findings], pm.saves.held_files) == (
            [("T1", "stale-conflict")],
            set(),
        )
    assert (repo.state("T1"), repo.state("T1", "HEAD"), repo.state("T2", "HEAD")) == ("blocked", "submitted", "ready")
    assert "stale-conflict" in repo.mdproto("check", "--as", "PM", code=1).stdout
    assert "T1  conflict" in repo.mdproto("status").stdout
    assert "自测: passed" in repo.read()
    assert pm.save(with_state(repo.read(), "T1", "阻塞", "通过")) == []
    assert repo.state("T1", "HEAD") == "approved"


def test_an_approval_in_an_old_buffer_does_not_approve_a_newer_submission(pm, repo):
    pm.claude.submit("T1", "passed")
    buffer = with_state(repo.read(), "T1", "提交", "通过")
    pm.pm.reject("T1", "it crashes")
    pm.claude.claim("T1")
    repo.write("src/unread.py", "unread = True\n")
    repo.commit()
    pm.claude.submit("T1", "passed again")
    [restoration] = pm.save(buffer)
    assert restoration.conflict_tasks == {"T1"}
    assert [finding.rule for finding in pm.saves.findings] == ["stale-conflict"]
    assert (repo.state("T1"), repo.state("T1", "HEAD")) == ("approved", "submitted")
    assert "passed again" in repo.read()


def test_a_conflict_is_settled_by_committing_it(pm, repo):
    buffer = with_state(repo.read(), "T3", "待领取", "阻塞")
    pm.pm.assign("T3", "Claude2")
    Verbs(pm.project, Actor(("Claude2",))).claim("T3")
    assert pm.save(buffer)[0].conflict_tasks == {"T3"}
    repo.commit()
    assert pm.save(dispatched(repo.read())) == []
    assert (pm.saves.findings, repo.state("T2", "HEAD")) == ([], "ready")


def test_a_submission_written_by_hand_and_not_committed_is_restored(repo):
    pm, opened = prepared(repo, commits=False), repo.read()
    block = SUBMISSION.format(repo.git("rev-parse", "HEAD"))
    pm.save(with_state(opened, "T1", "进行中", "提交").replace("- 负责: Claude1\n", f"- 负责: Claude1\n{block}"))
    assert pm.save(dispatched(opened))
    assert pm.states() == ["submitted", "ready", "ready"]
    repo.git("stash")
    pm.settle()
    assert pm.save(dispatched(opened) + "- more\n") == []


@pytest.mark.parametrize("how", ["--ff-only", "--rebase"])
def test_what_a_pull_brought_is_restored(pm, repo, tmp_path, how):
    repo.git("clone", "-q", ".", tmp_path / "other")
    Verbs(Project.at(tmp_path / "other"), Actor(("Codex",))).claim("T3")
    if how == "--rebase":
        pm.save(repo.read().replace("# 任务板\n", "# 任务板\n\none\n\ntwo\n"))
    buffer = dispatched(repo.read())
    repo.git("pull", "-q", how, tmp_path / "other", "main")
    assert pm.save(buffer)
    assert pm.states() == ["in-progress", "ready", "in-progress"]


@pytest.mark.parametrize(
    "command",
    ["checkout HEAD~2 -- .", "checkout -b old HEAD~2", "reset --hard HEAD~2", "reset HEAD~2", "revert --no-edit HEAD"],
)
def test_what_git_puts_on_disk_is_no_stale_save(repo, command):
    pm = prepared(repo, commits=False)
    pm.claude.note("a note", "T1")
    pm.codex.claim("T3")
    pm.settle()
    repo.git(*command.split())
    assert pm.settle() == []
    assert pm.save(dispatched(repo.read())) == []


def test_stashing_and_popping_a_pending_edit_restores_nothing(repo):
    pm = prepared(repo, commits=False)
    opened = dispatched(repo.read())
    pm.save(opened)
    pm.claude.submit("T1", "passed")
    for command in ("push", "pop"):
        repo.git("stash", command)
        assert pm.settle() == []
    assert pm.save(opened + "- more\n")
    assert pm.states() == ["submitted", "ready", "ready"]


def test_a_half_written_file_is_left_for_its_writer(pm, repo):
    opened = repo.read()
    pm.claude.submit("T1", "passed")
    for text in ("", opened[: opened.index("草稿") + 1]):
        assert pm.save(text) == []
        assert repo.read() == text


def test_a_second_guard_finds_nothing_left_to_do(pm, repo):
    typed = dispatched(repo.read())
    pm.claude.submit("T1", "passed")
    repo.write(BOARD, typed)
    read_early = pm.project.working()
    assert Editor(repo, commits=False).settle()
    late = write(pm.project, lambda w: (pm.guard.reconcile(w, read_early), commit_saves(w, read_early).commit))
    assert late == ([], None)
    assert pm.settle() == []
    assert (repo.state("T1", "HEAD"), repo.state("T2", "HEAD")) == ("submitted", "ready")


def test_restoring_keeps_the_buffers_line_ends_and_bom(pm, repo):
    repo.git("config", "core.autocrlf", "true")
    buffer = "\ufeff" + dispatched(repo.read()).replace("\n", "\r\n")
    pm.claude.submit("T1", "passed")
    expected = "\ufeff" + dispatched(repo.read()).replace("\n", "\r\n")
    assert pm.save(buffer)
    assert repo.read() == expected
    assert (pm.settle(), pm.saves.commit) == ([], None)


def test_it_works_where_git_keeps_no_reflog(pm, repo):
    repo.git("config", "core.logAllRefUpdates", "false")
    repo.run("rm", "-r", ".git/logs")
    typed = dispatched(repo.read())
    pm.claude.submit("T1", "passed")
    assert pm.save(typed)


def test_backups_are_bounded_and_the_newest_stay(repo):
    project = Project.at(repo.root)
    made = [back_up(project, BOARD, str(number)) for number in range(MOST_BACKUPS + 5)]
    assert len(list(made[0].parent.iterdir())) == MOST_BACKUPS
    assert back_up(project, BOARD, str(MOST_BACKUPS + 4)) == made[-1]


def test_a_stale_save_that_crosses_the_write_of_a_submission_is_mended(either, repo, monkeypatch):
    buffer, spread = dispatched(repo.read()), Writer._spread
    either.codex.claim("T3")
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "_spread", lambda *args: (repo.write(BOARD, buffer), spread(*args)))
        either.codex.submit("T3", "ok")
    [restoration] = either.settle()
    assert (restoration.conflict_tasks, either.states()) == (set(), ["in-progress", "ready", "submitted"])


class Killed(BaseException):
    pass


@contextmanager
def killed_once(monkeypatch, condition):
    """At the first record that is written once `condition` holds."""
    write_record = storage.write_record

    def dying(*args, **options):
        if condition():
            raise Killed
        write_record(*args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(storage, "write_record", dying)
        with pytest.raises(Killed):
            yield


@pytest.mark.parametrize("stale", [False, True])
def test_a_kill_after_a_submission_reached_the_file_misreads_no_later_save(pm, repo, monkeypatch, stale):
    buffer = dispatched(repo.read())
    pm.codex.claim("T3")
    if stale:
        repo.write(BOARD, buffer)
    with killed_once(monkeypatch, lambda: repo.state("T1") == "submitted"):
        pm.claude.submit("T1", "ok")
    restorations = pm.save(with_state(repo.read(), "T1", "提交", "通过"))
    assert not any(restoration.conflict_tasks for restoration in restorations)
    assert pm.states() == ["approved", "ready" if stale else "draft", "in-progress"]


def test_a_kill_after_a_stale_save_was_restored_misreads_no_later_save(pm, repo, monkeypatch):
    buffer = repo.read().replace("### T3", "".join(f"- 意见 {n}\n" for n in range(6)) + "\n### T3")
    pm.claude.submit("T1", "ok")
    repo.write(BOARD, buffer)
    with killed_once(monkeypatch, lambda: repo.state("T1") == "submitted"):
        pm.settle()
    assert pm.save(with_state(repo.read(), "T1", "提交", "通过")) == []
    assert repo.state("T1", "HEAD") == "approved"


def test_a_card_that_was_open_all_night_keeps_the_first_note(pm, repo):
    opened = repo.read(CARD)
    pm.claude.note("remember this")
    commit = "commit refs/heads/night\ncommitter A <a@example.com> 1 +0000\ndata 0\n"
    repo.git("fast-import", "--quiet", stdin=f"{commit}from refs/heads/main\n" + commit * 600)
    night = repo.git("rev-list", "--reverse", "..night").split()
    repo.git("update-ref", "--stdin", stdin="".join(f"start\nupdate HEAD {oid}\ncommit\n" for oid in night))
    assert pm.save(opened + "\nMine.\n", CARD)
    assert "remember this" in repo.read(CARD)
    assert "Mine." in repo.read(CARD)
