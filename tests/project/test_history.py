from mdproto.git import objects
from mdproto.project import history
from mdproto.project.history import History
from mdproto.project.project import Project
from mdproto.protocol.vocabulary import ZH


def test_a_large_board_is_read_a_few_versions_at_a_time_and_only_once(repo, monkeypatch):
    for number in range(6):
        repo.edit("- 状态: 草稿\n", f"- 状态: 草稿\n- 第 {number} 稿\n")
        head = repo.commit()
    project, reads, read_blobs = Project.at(repo.root), [], objects.read_blobs
    monkeypatch.setattr(history, "_BYTES_PER_READ", 2 * len(repo.read().encode()))
    monkeypatch.setattr(objects, "read_blobs", lambda git, oids: reads.append(len(oids)) or read_blobs(git, oids))
    moves = History(project, ZH).at(head).moves
    assert len([move for move in moves if move.task == "T113"]) == 7
    assert max(reads) <= 3
    reads.clear()
    cached = History(project, ZH).at(head).moves
    assert (cached, reads) == (moves, [])
    assert cached[-1].new is moves[-1].new
