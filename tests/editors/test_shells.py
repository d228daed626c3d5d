import shutil

import pytest

from tests.editors.programs import Terminal, program
from tests.support import board, task


def offered(repo, line):
    words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" ")), "_MDPROTO_COMPLETE": "bash_complete"}
    done = repo.mdproto(env=words)
    assert done.stderr == ""
    return [item.removeprefix("plain,") for item in done.stdout.split()]


def test_ids_roles_and_states_are_offered_whatever_their_case(repo):
    repo.write("协作/任务板.md", board(task("T1"), task("T12"), task("T12"), task("T2")))
    repo.write("协作/坏-$(name).md", "STOP_NOW:\n")
    assert offered(repo, "mdproto task claim t1") == ["T1", "T12"]
    assert offered(repo, "mdproto stop ") == ["Claude1", "Claude2", "Codex", "PM"]
    assert offered(repo, "mdproto note --as PM,co") == ["PM,Codex"]
    assert offered(repo, "mdproto task unblock T1 --to 待") == ["待领取"]


def test_outside_a_project_nothing_is_offered_and_nothing_is_said(folder):
    assert offered(folder, "mdproto task claim ") == []


def test_other_commands_do_not_load_completion(repo):
    imported = repo.mdproto("task", "show", "T111", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "mdproto.cli.options" in imported
    assert "shell_completion" not in imported


@pytest.mark.parametrize("shell", ["bash", pytest.param("zsh", marks=pytest.mark.faces)])
def test_tab_completes_in_a_real_shell(repo, shell):
    if shell == "bash":
        argv, setup = [shutil.which("bash"), "--norc"], ""
    else:
        argv, setup = [program("zsh"), "-f"], "autoload compinit; compinit -u; "
    with Terminal(argv, repo) as terminal:
        terminal.press(f'{setup}eval "$(mdproto completion {shell})"; echo ready$((1+1))\n')
        terminal.expect("ready2")
        terminal.press("mdproto ta\tli\t--status rea\t--owner cod\t\n")
        terminal.expect("T111 待领取 Codex 文章列表接口")
        repo.edit("T113", "T200")
        terminal.press("mdproto task show t2\t\n")
        terminal.expect("### T200 · 评论方案")


@pytest.mark.faces
def test_fish_shows_each_task_with_its_title(repo):
    repo.edit("评论方案", "评论, 方案")
    script = "mdproto completion fish | source; complete -C 'mdproto task show T11'"
    lines = repo.run(program("fish"), "--no-config", "-c", script).stdout.splitlines()
    assert (len(lines), lines[-1]) == (4, "T113\t草稿 评论 方案")
