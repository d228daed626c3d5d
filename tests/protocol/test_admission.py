import pytest

from mdproto.protocol.admission import applied, offers
from tests.support import BOARD, CARDS, sample

CARD = CARDS["Claude1"]
LAST_FIELD = "    自测: 构建通过\n"


def edited(files, path, old, new):
    assert old in files.files[path]
    return files.replace({path: files.files[path].replace(old, new, 1)})


def admit(base, copy, real):
    for offer in offers(base, copy, "Claude1", ("T112",)):
        real = applied(real, offer)
    return real


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (CARD, "现已恢复。", "现已恢复。\n- a note\n  on two lines"),
        (CARD, "现已恢复。", "现已恢复。 more on the same line"),
        (CARD, "- same\n", "- same\n- same\n"),
        (BOARD, "- 备注: same\n", "- 备注: same\n- 备注: same\n"),
        (BOARD, "- 备注: same\n", "- 备注: same\n  and more\n- 提问: why?\n"),
    ],
)
def test_an_addition_arrives_whole_and_once_however_often_it_is_offered(path, old, new):
    base = edited(sample(), BOARD, LAST_FIELD, LAST_FIELD + "- 备注: same\n")
    base = edited(base, CARD, "现已恢复。\n", "现已恢复。\n- same\n") if "same" in old else base
    copy = edited(base, path, old, new)
    once = admit(base, copy, base)
    assert once.files == copy.files
    assert admit(base, copy, once).files == copy.files


def test_only_the_owners_parts_are_carried_onto_a_board_that_has_moved_on():
    base = sample()
    copy = edited(edited(base, BOARD, "博客正文", "改了标题"), BOARD, LAST_FIELD, LAST_FIELD + "- 备注: mine\n")
    real = edited(base, BOARD, LAST_FIELD, LAST_FIELD + "- 备注: the PM's\n")
    task = admit(base, copy, real).board["T112"]
    assert (task.title, task.texts("note")) == ("博客正文", ["the PM's", "mine"])
