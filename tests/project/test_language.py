"""Each face speaks the project's language, wherever it is started."""

import anyio
import httpx
import pytest
from mcp import types

from mdproto.mcp.server import Tools
from mdproto.project import language
from mdproto.project.actor import THE_PM
from mdproto.project.project import Project
from mdproto.web.server import serving
from tests.in_process import run_in_process
from tests.support import OVERVIEW

NO_TASK = "没有 T999 这个任务"


def speak_chinese(repo):
    repo.write(OVERVIEW, "---\nlang: zh\n---\n" + repo.read(OVERVIEW))
    repo.commit()


@pytest.fixture(params=["subfolder", "older worktree", "worktree with no board", "board on no checkout"])
def place(request, repo):
    """A folder of a project whose `lang` is zh."""
    repo.git("config", "mdproto.branch", "main")
    other = repo.root.with_name("other")
    if "worktree" in request.param:
        repo.git("worktree", "add", "-q", "-b", "feature", other)
    speak_chinese(repo)
    if request.param == "worktree with no board":
        repo.git("rm", "-rq", "协作", cwd=other)
    elif request.param == "board on no checkout":
        repo.git("switch", "-q", "--orphan", "empty")
    folder = (other if "worktree" in request.param else repo.root) / "src/deep"
    folder.mkdir(parents=True)
    return folder


def test_the_command_line_and_the_tools(repo, place):
    refused = run_in_process(repo).mdproto("task", "show", "T999", code=2, cwd=place).stderr
    assert f"mdproto: {NO_TASK}\n  修复：" in refused

    async def call():
        params = types.CallToolRequestParams(name="task_show", arguments={"id": "T999"})
        return await Tools(place, "PM", read_only=False).call(None, params)

    assert anyio.run(call).structured_content["error"] == NO_TASK


def test_a_verb_reports_in_chinese_and_commits_in_english(repo):
    speak_chinese(repo)
    assert repo.mdproto("task", "dispatch", "T113").stdout.startswith("已派发 T113：")
    assert repo.git("log", "-1", "--format=%s").startswith("Dispatch T113: ")


def test_the_page_answers_in_the_language_asked_for_or_else_the_projects(repo):
    speak_chinese(repo)
    with serving(Project.at(repo.root), THE_PM, 0) as url, httpx.Client(trust_env=False, verify=False) as http:
        address = url.replace("/?", "/api/verbs/dispatch?")
        assert http.post(address, json={"id": "T999"}).json()["error"] == NO_TASK
        assert http.post(f"{address}&lang=en", json={"id": "T999"}).json()["error"] == "there is no task T999"
        assert "不能执行 dispatch" in http.post(address, json={"id": "T111"}).json()["error"]


def test_the_setting_is_read_once_and_again_when_it_changes(repo, monkeypatch):
    readings, read = [], language._read
    monkeypatch.setattr(language, "_read", lambda folder: readings.append(folder) or read(folder))
    assert [language.language_at(repo.root) for _ in range(3)] == ["en"] * 3
    speak_chinese(repo)
    assert [language.language_at(repo.root) for _ in range(3)] == ["zh"] * 3
    assert len(readings) == 2


def test_a_setting_that_cannot_be_read_leaves_the_locale(repo):
    repo.write(OVERVIEW, "---\nlang: [\n---\n" + repo.read(OVERVIEW))
    assert "there is no task" in run_in_process(repo).mdproto("task", "show", "T999", code=2).stderr
