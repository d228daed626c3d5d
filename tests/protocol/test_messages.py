import re
from pathlib import Path

import pytest

import mdproto
from mdproto.project.language import language
from mdproto.protocol.findings import error
from mdproto.wording.findings import FINDINGS
from tests.in_process import run_in_process
from tests.protocol.cases import SAMPLE
from tests.support import BOARD, OVERVIEW


def test_every_finding_in_the_source_has_its_wording():
    source = "".join(path.read_text("utf-8") for path in Path(mdproto.__file__).parent.rglob("*.py"))
    used = set(re.findall(r'(?<![.\w])(?:error|warning|report)\(\s*"([a-z][a-z0-9.-]+)"', source))
    assert "pm-only.state" in used
    assert used <= FINDINGS.keys()


def test_the_manual_lists_every_rule():
    manual = (Path(__file__).parents[2] / "docs/protocol.md").read_text("utf-8").partition("\n## Rules\n")[2]
    assert sorted(re.findall(r"^\| `([a-z0-9-]+)` \|", manual, re.M)) == sorted({k.partition(".")[0] for k in FINDINGS})


def test_only_the_wording_is_translated():
    finding = error("pm-only.state", BOARD, 14, "T112", who="Claude1", old="提交", new="通过")
    assert finding.headline() == "协作/任务板.md:14: error pm-only: Claude1 may not set T112 to 通过"
    english, chinese = finding.as_json("en"), finding.as_json("zh")
    assert list(chinese) == ["rule", "severity", "path", "line", "task", "message", "fix"]
    assert [key for key in english if english[key] != chinese[key]] == ["message", "fix"]


def test_what_an_agent_wrote_stays_text_in_a_finding():
    printed = error("unknown-status", BOARD, 1, "T1", value="\x1b[2J{task}\nx", known="").headline()
    assert "`\ufffd[2J{task} x`" in printed


@pytest.mark.parametrize(
    ("setting", "locale", "expected"),
    [
        (None, {}, "en"),
        (None, {"LANG": "zh_CN.UTF-8"}, "zh"),
        (None, {"LANG": "zh_CN.UTF-8", "LC_MESSAGES": "C"}, "en"),
        (None, {"LC_MESSAGES": "C", "LC_ALL": "zh_TW"}, "zh"),
        ("ZH", {"LANG": "en_US"}, "zh"),
        ("en", {"LC_ALL": "zh_CN"}, "en"),
    ],
)
def test_the_setting_goes_before_the_locale(monkeypatch, setting, locale, expected):
    for name in ("LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, locale.get(name, ""))
    assert language(setting and SAMPLE.replace({OVERVIEW: f"---\nlang: {setting}\n---\n"})) == expected


def test_a_refused_verb_speaks_the_projects_language_from_any_folder(repo):
    repo.edit("# 协作总览", "---\nlang: zh\n---\n# 协作总览", OVERVIEW)
    run_in_process(repo)
    refused = repo.mdproto("task", "approve", "T112", "--as", "Claude1", code=1, cwd=repo.root / "进度")
    assert "error pm-only: Claude1 无权把 T112 设为「通过」\n  修复：" in refused.stderr
