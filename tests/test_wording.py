import importlib
import pkgutil
import re
from string import Formatter

from mdproto import wording


def sentences_in(value):
    """An entry may stand alone, or in a table."""
    if isinstance(value, wording.Words):
        yield value
    elif isinstance(value, dict | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from sentences_in(each)


def test_each_sentence_has_both_languages_with_the_same_fields():
    modules = [importlib.import_module(f"mdproto.wording.{m.name}") for m in pkgutil.iter_modules(wording.__path__)]
    sentences = [words for module in modules for value in vars(module).values() for words in sentences_in(value)]
    assert sentences
    for words in sentences:
        english, chinese = ({name for _, name, _, _ in Formatter().parse(text) if name} for text in words)
        assert english in (chinese, {"library"}), words  # a library's own English is passed on whole
        assert not words.zh.isascii() or not re.search("[a-z]", re.sub(r"\{\w+\}", "", words.en)), words
