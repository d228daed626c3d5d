import importlib
import pkgutil
from string import Formatter

from mdproto import wording


def test_each_sentence_has_both_languages_with_the_same_fields():
    modules = [importlib.import_module(f"mdproto.wording.{m.name}") for m in pkgutil.iter_modules(wording.__path__)]
    sentences = [value for module in modules for value in vars(module).values() if isinstance(value, wording.Words)]
    assert sentences
    for words in sentences:
        english, chinese = ({name for _, name, _, _ in Formatter().parse(text) if name} for text in words)
        assert english == chinese, words
        assert not words.zh.isascii(), words
