from string import Formatter

import pytest
from pydantic import TypeAdapter

from mdproto import wording
from mdproto.wording.message import KINDS, Kind, Message, load_catalogue, text

TRIED = Kind("tried-in-a-test", "{task} was tried {times:,} times: {why}", "{task} 试了 {times:,} 次：{why}")


def test_a_message_is_worded_last_and_free_text_stays_text(monkeypatch: pytest.MonkeyPatch) -> None:
    message = TRIED(task="T1", times=1200, why=text("{no} field"))
    assert message.words("en") == "T1 was tried 1,200 times: {no} field"
    monkeypatch.setattr(wording, "language", lambda: "zh")
    assert f"{message}" == "T1 试了 1,200 次：{no} field"


def test_a_stored_message_is_the_same_message() -> None:
    message, stored = TRIED(why=text("3"), task="T1", times=2), TypeAdapter(Message)
    assert {stored.validate_json(stored.dump_json(message))} == {TRIED(task="T1", times=2, why=text("3"))}


def test_a_kind_from_a_later_release_is_shown_as_it_is() -> None:
    assert Message("unheard-of", (("task", "T1"),)).words("en") == "unheard-of T1"


def test_the_chinese_of_each_kind_uses_no_field_that_the_english_lacks() -> None:
    load_catalogue()
    for kind in KINDS.values():
        en, zh = ({part[1] for part in Formatter().parse(words)} - {None} for words in (kind.en, kind.zh))
        assert zh <= en, kind.name
