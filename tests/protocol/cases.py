"""Small projects in memory, and the judge's verdict on a change to them."""

from mdproto.protocol.facts import Facts, Work
from mdproto.protocol.judge import check
from tests.support import BOARD, CARDS, board, sample

SAMPLE = sample()
CARD = CARDS["Claude1"]
HASH = "3f2a9c1"
KNOWN = {(f"T{n}", HASH): Work() for n in range(1, 4)}


def block(author="Claude1", commit=HASH, test="通过"):
    fields = {"时间": "2026-05-13 14:30", "作者": author, "commit": commit, "工件": "a.py", "自测": test}
    return "\n".join(["- 提交:", *(f"    {label}: {value}" for label, value in fields.items())])


def project(*tasks):
    return SAMPLE.replace({BOARD: board(*tasks)})


def edited(snapshot, old, new, path=BOARD):
    assert old in snapshot.files[path]
    return snapshot.replace({path: snapshot.files[path].replace(old, new, 1)})


def findings(before, after, roles="PM", **facts):
    return check(before, after, roles.split(",") if roles else [], Facts(**{"commits": KNOWN} | facts))


def verdict(before, after, roles="PM", **facts):
    """The keys of the findings, a warning's with a `?`."""
    return [f.key + "?" * (f.severity == "warning") for f in findings(before, after, roles, **facts)]


def form(text, path=BOARD):
    """Each finding on the sample project with this file in it, and its line."""
    snapshot = SAMPLE.replace({path: text})
    return [(f.key, f.line) for f in findings(snapshot, snapshot, whole=True)]
