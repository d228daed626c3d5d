import pytest

from mdproto.project.check.summaries import LARGE, Summary, summaries
from mdproto.project.project import Project
from mdproto.protocol.board import Board
from tests.support import board, task

CACHE = ".mdproto/cache/tasks.json"
SUBMISSION = "- 提交:\n    作者: Codex\n    commit: 0123abc"
SHAPES = [
    ("待领取", "Claude1", "- 依赖: T1, T2", "- 文件: a/**, b", "- 优先级: P0", "- 计划: 需要", "- 失败上限: 2"),
    ("进行中", "Claude1, Codex", "- Question: why?"),
    ("提交", "Codex", SUBMISSION),
    ("完成", "Codex", SUBMISSION, "- 结果: 已取消"),
    ("???", "Codex"),
]
TEXT = board(*(task(f"T{n}", *SHAPES[n % len(SHAPES)]) for n in range(LARGE + 10)))


def agrees(repo, text):
    tasks = Board(text)
    assert tasks.lines() == {each.key: each.line for each in tasks}
    return summaries(Project.of_caller(), Board(text)) == {each.key: Summary.of(each) for each in tasks}


@pytest.fixture(autouse=True)
def inside(repo, monkeypatch):
    monkeypatch.chdir(repo.root)


def test_a_large_board_is_read_from_the_cache_but_for_the_tasks_that_changed(repo):
    assert agrees(repo, TEXT)
    cached = repo.read(CACHE)
    assert agrees(repo, TEXT)
    assert agrees(repo, TEXT.replace("P0", "P3", 1) + task("T7"))
    assert repo.read(CACHE) == cached
    repo.edit('"why?"', '"from the cache"', CACHE)
    assert summaries(Project.of_caller(), Board(TEXT))["T1"].question == "from the cache"
    assert agrees(repo, TEXT.replace("- 依赖", "<!--\n- 依赖", 1).replace("- Question", "-->\n- Question", 1))


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:99],
        lambda text: text.replace('["T1", ', "[", 1),
        lambda _: "[]",
        lambda text: text.replace('"version": 1', '"version": 99', 1),
    ],
)
def test_a_damaged_cache_is_made_again(repo, damage):
    assert agrees(repo, TEXT)
    cached = repo.read(CACHE)
    repo.write(CACHE, damage(cached.replace('["T1", "T2"]', '[ "T1", "T2"]')))
    assert agrees(repo, TEXT)
    assert repo.read(CACHE) == cached


def test_a_small_board_and_a_dry_run_write_no_cache(repo):
    assert agrees(repo, board(task("T1")))
    summaries(Project.of_caller(), Board(TEXT), save=False)
    assert not (repo.root / CACHE).exists()
