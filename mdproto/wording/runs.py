"""How a run ends."""

from mdproto.wording import Words

LINGERED = Words("its CLI did not exit after its final result", "它的 CLI 给出最终结果后没有退出")
