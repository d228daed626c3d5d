import pytest
from hypothesis import given
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from mdproto.protocol.overlap import Claims


def overlap(first, second):
    answers = set()
    for held, wanted in ((first, second), (second, first)):
        claims = Claims()
        claims.add("T1", (held,))
        answers.add(list(claims.rivals((wanted,))) != [])
    assert len(answers) == 1, "overlapping has to be mutual"
    return answers.pop()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("src/**", "src/a/*.py"),
        ("src", "src/a.py"),
        ("src/", "./src/a.py"),
        ("*.py", "src/**"),
        ("posts/<slug>.mdx", "posts/hello.mdx"),
        ("a/{b,c}/x.py", "a/c/*"),
        ("**/test_*.py", "a/b/*_api.py"),
        ("README.md", "readme.md"),
        ("app/[id]/page.tsx", "app/[id]/**"),
        ("../elsewhere", "a.py"),
    ],
)
def test_patterns_that_can_match_one_path_overlap(first, second):
    assert overlap(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("src/**", "src2/**"),
        ("a.txt", "b.txt"),
        ("src/*.py", "src/*.md"),
        ("*.py", "*.md"),
        ("README.md", "src/**"),
        ("src/*/a.py", "src/*/b.py"),
        ("a/{b,c}/**", "a/d/**"),
        ("**/*.py", "docs/*.md"),
    ],
)
def test_patterns_that_cannot_do_not(first, second):
    assert not overlap(first, second)


FOLDERS = st.lists(st.sampled_from(["a", "b", "ab", "*", "**", "a*", "?"]), max_size=3)
PATTERNS = st.builds(
    lambda f, n: "/" + "/".join([*f, n]), FOLDERS, st.sampled_from(["x.py", "*.py", "*.md", "**", "a"])
)
NAMES = ("a", "b", "ab")
PATHS = [f"{a}{b}{c}" for a in ("", *(f"{n}/" for n in NAMES)) for b in ("", "a/", "b/") for c in ("x.py", "x.md", "a")]


@given(PATTERNS, PATTERNS)
def test_whenever_git_matches_a_path_with_both_they_overlap(first, second):
    matched = [set(GitIgnoreSpec.from_lines([pattern]).match_files(PATHS)) for pattern in (first, second)]
    assert overlap(first, second) or not matched[0] & matched[1]


def test_a_look_up_compares_only_patterns_that_start_alike(monkeypatch):
    claims, compared = Claims(), []
    for number in range(500):
        claims.add(f"T{number}", (f"tests/test_{number}_*.py", f"apps/*/page{number}/*.tsx"))
    monkeypatch.setattr("mdproto.protocol.overlap._meet", lambda *pair: compared.append(pair) or True)
    assert list(claims.rivals(("tests/test_7_a.py", "apps/web/page8/**"))) == ["T7", "T8"]
    assert len(compared) == 2
