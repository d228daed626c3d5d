import json
import re

from mdproto.protocol.states import State
from mdproto.protocol.vocabulary import STATE_WORDS
from mdproto.web.app import STATIC


def table(lang):
    source = (STATIC / "js" / f"words.{lang}.js").read_text("utf-8")
    return json.loads(source.removeprefix("export default ").removesuffix(",\n};\n") + "}")


def test_both_languages_have_every_word_that_the_page_uses():
    english, chinese = table("en"), table("zh")
    blanks = [{key: set(re.findall(r"\{\w+\}", text)) for key, text in words.items()} for words in (english, chinese)]
    assert blanks[0] == blanks[1]
    scripts = "".join(path.read_text("utf-8") for path in (STATIC / "js").glob("*.js"))
    used = {*re.findall(r'\b(?:t|section|heading)\("([^"]+)"', scripts)}
    assert used | {*re.findall(r'"(field\.\w+)"', scripts)} <= english.keys()
    assert [chinese[f"state.{state}"] for state in State] == [STATE_WORDS[state][0] for state in State]
