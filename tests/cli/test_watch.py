import shutil

import pytest

from mdproto.project.project import Project
from mdproto.protocol.snapshot import MAX_FILE_BYTES
from tests.support import BOARD


class Watch:
    def __init__(self, repo, *options):
        self.process, self.seen = repo.start("watch", "--json", *options), 0
        self.first = self.next(event="watching")

    def next(self, **wanted):
        """The next event that has these values."""

        def found():
            events = list(enumerate(self.process.events(), 1))[self.seen :]
            return next(((n, e) for n, e in events if all(e[key] == value for key, value in wanted.items())), None)

        self.seen, event = self.process.until(found)
        return event


def rules(event):
    return [finding["rule"] for finding in event["findings"]]


@pytest.mark.parametrize("options", [(), ("--poll",)])
def test_each_way_of_saving_is_judged(repo, options):
    watch, text = Watch(repo, *options), repo.read()
    assert watch.first["ok"]
    repo.edit("草稿", "通过")
    event = watch.next(event="save", ok=False)
    assert (event["paths"], event["findings"][0]["task"]) == ([BOARD], "T113")
    repo.write("协作/.draft", text.replace("草稿", "待领取"))
    (repo.root / "协作/.draft").replace(repo.root / BOARD)
    assert watch.next(event="save")["ok"]
    repo.run("sed", "-i", "s/进行中/进行/", BOARD)
    assert rules(watch.next(event="save")) == ["unknown-status"]
    assert watch.process.interrupt() == 130
    assert repo.git("rev-list", "--count", "HEAD") == "1"


@pytest.mark.faces
@pytest.mark.parametrize("backupcopy", ["yes", "no"])
def test_vim_saves_an_old_buffer_over_a_claim(repo, backupcopy):
    watch = Watch(repo)
    steps = ["set encoding=utf-8 writebackup backupskip=", f"set backupcopy={backupcopy}", f"edit {BOARD}"]
    steps += ["%s/草稿/待领取/", "call system('mdproto task claim T111 --as Codex')"]
    # Vim would ask before writing over a file that has changed. A buffer with no name is not asked.
    steps += ["0file", f"write! {BOARD}", "quit!"]
    repo.run("vim", "-u", "NONE", "-i", "NONE", "-N", "-es", *(word for step in steps for word in ("-c", step)))
    event = watch.next(event="save")
    assert (event["ok"], len(event["restored"])) == (True, 1)
    assert (repo.state("T111"), repo.state("T113")) == ("in-progress", "ready")


def test_a_stale_save_is_restored_once_by_two_watchers_and_reported(repo):
    watch, plain, buffer = Watch(repo), repo.start("watch"), repo.read().replace("草稿", "待领取")
    plain.expect("Watching")
    repo.mdproto("task", "submit", "T112", "--test", "passed", "--as", "Claude1")
    watch.next(event="head", ok=True)
    repo.write(BOARD, buffer)
    watch.next(event="save", ok=True)
    plain.expect(f"Saved {BOARD}: ok")
    assert (repo.state("T112"), repo.state("T113")) == ("submitted", "ready")
    plain.until(lambda: (watch.process.output + plain.output).count("Restored what was written meanwhile: T112") == 1)
    assert [file.read_text("utf-8") for file in (repo.root / ".mdproto/backups").iterdir()] == [buffer]


def test_a_half_written_file_is_named_as_such_and_its_end_is_not_lost(repo):
    watch, data = Watch(repo), repo.read().replace("草稿", "待领取").encode()
    half = data.index("文章列表".encode()) + len("文章".encode())
    with (repo.root / BOARD).open("wb", buffering=0) as file:
        file.write(data[:half])
        assert rules(watch.next(event="save")) == ["half-written"]
        file.write(data[half:])
    assert watch.next(event="save")["ok"]
    assert repo.read().encode() == data


def test_a_branch_switch_is_no_save_and_a_folder_may_come_back(repo):
    repo.git("branch", "old")
    repo.mdproto("task", "claim", "T111", "--as", "Codex")
    watch = Watch(repo)
    repo.git("switch", "-q", "old")
    assert watch.next(event="head", ok=True)["restored"] == []
    assert repo.state("T111") == "ready"
    shutil.rmtree(repo.root / "协作")
    assert set(rules(watch.next(event="save", ok=False))) == {"missing-file"}
    repo.git("restore", ".")
    watch.next(ok=True)
    repo.edit("草稿", "通过")
    watch.next(event="save", ok=False)


def test_saves_are_judged_as_the_role_given(repo):
    watch = Watch(repo, "--as", "Claude1")
    repo.edit("草稿", "待领取")
    assert rules(watch.next(event="save")) == ["pm-only"]


def test_a_file_past_the_limit_is_reported_and_the_watch_goes_on(repo):
    watch, text = Watch(repo), repo.read()
    with Project.at(repo.root).locked(), (repo.root / BOARD).open("ab") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert "limit" in watch.next(ok=False)["error"]
    repo.write(BOARD, text)
    watch.next(ok=True)
