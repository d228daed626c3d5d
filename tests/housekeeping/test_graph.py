import re

from mdproto.housekeeping.graph import mermaid
from mdproto.protocol.snapshot import Snapshot
from tests.support import BOARD, board, task


def test_arrows_run_to_the_dependant_and_archived_tasks_show_only_where_waited_for(repo):
    repo.write(BOARD, board(task("T3", "完成"), task("T4", "待领取", "codex", "- 依赖: T1, T8")))
    repo.write("进度/归档.md", task("T1", "完成") + task("T2", "完成"))
    lines = [line.strip() for line in repo.mdproto("graph").stdout.split("\n")]
    assert lines[:7] == [
        "flowchart LR",
        'T3["T3 任务 T3<br>完成 · Claude1 · no code"]',
        'T4["T4 任务 T4<br>待领取 · Codex"]',
        'T1["T1 任务 T1<br>完成 · Claude1 · no code"]',
        'T8["T8<br>no such task"]',
        "T1 --> T4",
        "T8 --> T4",
    ]
    assert "T3" not in repo.mdproto("graph", "--open").stdout


def test_titles_stay_text_and_similar_ids_stay_apart():
    title = 'a"] --> X["<img src=x> `b` %%{init} #35; direction TB'
    text = mermaid(Snapshot({BOARD: f"### T-1 · {title}\n- 状态: 草稿\n" + task("T_1")}))
    (first, label), (second, _) = re.findall(r'^ +(\w+)\["([^"<`%\]]*)<br>[^"]*"\]$', text, re.M)
    assert first != second
    assert "direction TB" not in label
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == f"T-1 {title}"
