"""A PM who never stops saving, often from a buffer that is out of date."""

import re
from collections import Counter

from benchmarks.overnight.tangle import read_board
from benchmarks.soak.scenario import card
from tests.support import BOARD

_IN_FLIGHT_PER_ROLE = 3
_STALE_SHARE = 0.3
_NEXT = {"草稿": "待领取", "通过": "完成"}


class Editor:
    """One open file. It is saved in place or by renaming, as editors differ, and takes no lock."""

    def __init__(self, path, random, counts):
        self.path, self.random, self.counts = path, random, counts
        self.text = path.read_text("utf-8")

    def maybe_reload(self):
        if self.random.random() > _STALE_SHARE:
            self.text = self.path.read_text("utf-8")
        else:
            self.counts["stale saves"] += self.text != self.path.read_text("utf-8")

    def save(self):
        self.counts["saves"] += 1
        if self.random.random() < 0.5:
            self.path.write_text(self.text, "utf-8")
        else:
            draft = self.path.with_name(".draft~")
            draft.write_text(self.text, "utf-8")
            draft.replace(self.path)


class Manager:
    def __init__(self, scenario, random):
        self.scenario, self.repo, self.random = scenario, scenario.repo, random
        self.counts = Counter()
        self.typed = []  # (path, words): each has to be in the last commit
        self.moves = set()  # (task, its new state, its last commit): none is made twice, so a lost one stays lost
        paths = [BOARD, *map(card, scenario.roles)]
        self._editors = {path: Editor(self.repo.root / path, random, self.counts) for path in paths}
        self._to_resume = None

    def committed(self):
        return read_board(self.repo.git("show", f"HEAD:{BOARD}") + "\n")

    def turn(self, committed):
        self._save_the_board()
        if self.random.random() < 0.2:
            path = card(self.random.choice(self.scenario.roles))
            self._editors[path].maybe_reload()
            self._type(path, "## 身份\n\n")
        self._use_verbs(committed)

    def _save_the_board(self):
        editor = self._editors[BOARD]
        editor.maybe_reload()
        tasks = read_board(editor.text)
        busy = [key for key, (state, _) in tasks.items() if state not in ("草稿", "通过", "完成")]
        room = _IN_FLIGHT_PER_ROLE * len(self.scenario.roles) - len(busy)
        for key, (state, commits) in tasks.items():
            room -= state == "草稿"
            new = self.scenario.verdict(key, tasks) if state == "提交" else _NEXT.get(state)
            move = (key, new, "".join(commits[-1:]))
            if new and move not in self.moves and (state != "草稿" or room >= 0):
                self.moves.add(move)
                word = "打回（缺少测试）" if new == "打回" else new
                editor.text = re.sub(rf"(### {key} .*\n- 状态: ).*", rf"\g<1>{word}", editor.text, count=1)
        self._type(BOARD, rf"### {self.random.choice(busy or list(tasks))} .*\n.*\n- 负责: .*\n")

    def moved_to(self, state):
        return {(key, commit) for key, new, commit in self.moves if new == state}

    def _type(self, path, place):
        editor, words = self._editors[path], f"- 第 {len(self.typed)} 条意见\n"
        editor.text, found = re.subn(place, lambda match: match[0] + words, editor.text, count=1)
        assert found, f"{path} has lost {place}"
        editor.save()
        self.typed.append((path, words))

    def _use_verbs(self, committed):
        for key in (key for key, (state, _) in committed.items() if state == "阻塞"):
            self._verb("task", "unblock", key, "--to", "ready")
        if self._to_resume:
            self.resume()
        elif self.random.random() < 0.03:
            role = self.random.choice(self.scenario.roles)
            self._to_resume = role
            self._verb("stop", role, "等一下")

    def resume(self):
        if self._to_resume and self._verb("resume", self._to_resume):
            self._to_resume = None

    def _verb(self, *words):
        """A verb may be refused while a save is pending. The PM then tries again."""
        done = self.repo.mdproto(*words, code=None).returncode == 0
        self.counts["verbs"] += done
        return done
