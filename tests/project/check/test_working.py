import pytest

from mdproto.project.check import links
from mdproto.protocol.snapshot import Snapshot
from tests.project.commits import append, move_t111, rules
from tests.support import BOARD, CARDS, HANDOVER, OVERVIEW, sample


def test_the_hand_written_project_passes(repo):
    assert repo.mdproto("check").stdout == "Checked the project: no errors, no warnings.\n"


def test_bare_check_judges_the_disk_and_reports_old_errors_links_and_ignored_files(repo):
    repo.edit("- 状态: 草稿", "- 状态: 草搞")
    append(repo, "[旧的](旧的.md)\n", HANDOVER)
    repo.write(".gitignore", "进度/\n")
    repo.commit()
    move_t111(repo, "通过")
    repo.write("apps/web/a", "a")
    found = rules(repo.json("check", "--as", "Codex", code=1))
    assert sorted(found) == ["broken-link", "forbidden-path", "ignored-file", "pm-only", "unknown-status"]


def test_bad_input_gets_its_cause_and_fix(repo):
    assert "Did you mean Codex?" in repo.mdproto("check", "--as", "Codx", code=2).stderr
    repo.mdproto("check", "--staged", "--range", "HEAD", code=2)
    repo.git("rm", "-q", BOARD)
    repo.commit()
    assert "mdproto init" in repo.mdproto("check", code=2).stderr


@pytest.mark.parametrize(
    "link",
    [
        "[Codex](%E5%90%8E%E7%AB%AF-Codex.md#身份)",
        "[Codex](<./后端-Codex.md> 'title')",
        "[Codex](/协作/后端-Codex.md)",
        "\n| a | **[Codex](../协作/后端-Codex.md)** |",
        "\n    - [Codex](后端-Codex.md)",
        "[Codex][c]\n\n[c]: 后端-Codex.md\n",
        "[Codex](后端-Codex.md) " + "[a " * 5000,
    ],
    ids=range(7),
)
def test_a_link_counts_however_it_is_written(tmp_path, link):
    overview = sample().files[OVERVIEW].replace("[Codex](后端-Codex.md)", link)
    assert links.survey(sample().replace({OVERVIEW: overview}), tmp_path) == ((), ())


@pytest.mark.parametrize(
    "text", ["`[a](后端-Codex.md)`", "<!-- [a](后端-Codex.md) -->", "\n```\n[a](后端-Codex.md)\n```\n"]
)
def test_a_link_in_code_or_a_comment_leads_nowhere(tmp_path, text):
    overview = sample().files[OVERVIEW].replace("[Codex](后端-Codex.md)", text)
    assert links.survey(sample().replace({OVERVIEW: overview}), tmp_path) == ((), (CARDS["Codex"],))


def test_only_links_to_missing_markdown_files_are_broken(tmp_path):
    (tmp_path / "README.md").touch()
    text = "[a](https://example.com/a.md) [b](../README.md) [c](../src/later.py) [d](#top)\r\n\r\n[e](没有.md)\r\n"
    broken, _ = links.survey(Snapshot({BOARD: text}), tmp_path)
    assert [fault[:3] for fault in broken] == [(BOARD, 3, "没有.md")]
