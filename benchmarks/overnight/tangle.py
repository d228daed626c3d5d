"""Stacks with trouble in them: rejections low down, and pairs of tasks that pass alone and fail together."""

import re

from benchmarks.night.project import OVERNIGHT

SUITE = "! cat */*.half 2>/dev/null | sort | uniq -d | grep ."
# It lasts long enough for a kill to be aimed at it.
SETTINGS = OVERNIGHT | dict.fromkeys(("accept", "verify"), f"sleep 0.3; {SUITE}")

# An agent writes its half of a clash unless it sees the other half. $1: the folder of plans, $2: that of the code.
WRITE_HALF = """
half="$2/$MDPROTO_TASK.half"; clash="$1/$MDPROTO_TASK.clash"; rm -f "$half"
[ ! -e "$clash" ] || grep -qsxFf "$clash" "$2"/*.half || cp "$clash" "$half"
"""

_TASK = re.compile(r"^### (T\d+) .*\n- 状态: (\w+).*\n((?:.+\n)*)", re.M)
_GROUP = 8


def read_board(text):
    """Each task's state and the commits that it has submitted, read without the product's help."""
    return {key: (state, re.findall(r"(?m)^ +commit: (\w+)", body)) for key, state, body in _TASK.findall(text)}


class Tangle:
    """In each eight tasks the first two clash, and the third is rejected once two more are stacked on it."""

    def __init__(self, keys, random, plans):
        self.after, self.overlaps, self.clashing, self._to_reject = dict.fromkeys(keys, ()), {}, set(), {}
        for start in range(0, len(keys) - _GROUP + 1, _GROUP):
            one, other, low, middle, high, joint, rival, top = keys[start : start + _GROUP]
            for key in (one, other):
                (plans / f"{key}.clash").write_text(f"{one} {other}\n")
            self.clashing |= {one, other}
            self._to_reject[low] = high
            self.after |= {middle: (low,), high: (middle,), top: (high, random.choice([one, other, joint]))}
            # The test of a base finds a clash under one task. The queue is left to find the others.
            self.after[joint] = (one, other) if start // _GROUP % 2 else (low,)
            self.overlaps[rival] = random.choice([low, middle, high])
            if start and random.random() < 0.5:
                self.after[low] = (random.choice(keys[start - _GROUP : start]),)

    def fields(self, key, folder):
        files = [f"{folder}/{key}", f"{folder}/{key}.*"]
        files += [f"{folder}/{self.overlaps[key]}.txt"] if key in self.overlaps else []
        return [f"- 文件: {', '.join(files)}", *([f"- 依赖: {', '.join(self.after[key])}"] if self.after[key] else [])]

    def verdict(self, key, board):
        """The state to move a submitted task to. None while the PM waits for a stack to grow on it."""
        if key not in self._to_reject or len(board[key][1]) > 1:
            return "通过"
        return "打回" if board[self._to_reject[key]][0] in ("提交", "通过", "完成") else None
