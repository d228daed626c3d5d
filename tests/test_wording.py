import ast
import importlib
import pkgutil
import re
from pathlib import Path
from string import Formatter

from mdproto import wording
from mdproto.wording import message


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
    sentences += [wording.Words(kind.en, kind.zh) for kind in message.KINDS.values()]
    for words in sentences:
        english, chinese = ({name for _, name, _, _ in Formatter().parse(text) if name} for text in words)
        assert english in (chinese, {"library"}), words  # a library's own English is passed on whole
        assert not words.zh.isascii() or not re.search("[a-z]", re.sub(r"\{.*?\}", "", words.en)), words


def literal_sentences(trees):
    """Where an error or an event is given English words that are not in the catalogue."""
    nodes = [(path, node) for path, tree in trees.items() for node in ast.walk(tree)]
    errors = {"Problem"}
    for _ in range(3):  # as deep as their subclasses go
        classes = (node for _, node in nodes if isinstance(node, ast.ClassDef))
        errors |= {node.name for node in classes if errors & {ast.unparse(base) for base in node.bases}}
    for path, call in ((path, node) for path, node in nodes if isinstance(node, ast.Call)):
        name = ast.unparse(call.func).rpartition(".")[2]
        for argument in call.args if name in (*errors, "say") else ():
            texts = (node.value for node in ast.walk(argument) if isinstance(node, ast.Constant))
            if any(isinstance(text, str) and re.search("[a-z]{2} [a-z]{2}", text) for text in texts):
                yield f"{path}:{call.lineno}"


def test_no_error_or_event_has_words_of_its_own():
    sample = "class Late(Problem): ...\nraise Late(f'{x} is late')\njournal.say('late', 'it is late')\nsay(LATE(x=1))"
    assert sorted(literal_sentences({"a.py": ast.parse(sample)})) == ["a.py:2", "a.py:3"]
    source = Path(wording.__file__).parents[1].rglob("*.py")
    assert list(literal_sentences({path: ast.parse(path.read_text("utf-8")) for path in source})) == []
