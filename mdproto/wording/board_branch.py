"""A checkout that is not on the board's branch."""

from mdproto.wording import Words

AWAY = Words("HEAD is not on {board}, the board's branch", "HEAD 不在任务板所在的分支 {board} 上")
SWITCH = Words(
    "Run `git switch {board}`. To move the board to another branch, run `git config mdproto.branch NAME`.",
    "请运行 `git switch {board}`。若要把任务板移到别的分支，请运行 `git config mdproto.branch 分支名`。",
)
GO_THERE = Words(
    "That branch is checked out in {path}. Start this command again, and it will work there.",
    "该分支检出在 {path}。请重新启动这条命令，它会改在那里工作。",
)
MOVED = Words("the board has moved to {board}. Start the supervisor again", "任务板已移到 {board}。请重新启动调度器")
AS_COMMITTED = Words(
    "HEAD is not on {board}, so this is the board as committed there",
    "HEAD 不在 {board} 上，这里用的是该分支上已 commit 的任务板",
)
SAVED_SIGNAL_STAYS = Words(
    "{summary}, but an uncommitted signal in {path} still acts: clear it there",
    "{summary}，但 {path} 里未 commit 的信号仍然有效：请在那里清除",
)
NOT_PUSHED = Words("{summary}, but in this checkout alone: {cause}", "{summary}，但只在本地生效：{cause}")
NOT_COMMITTED = Words("{summary} (in force, but not committed: {cause})", "{summary}（已生效，但未能 commit：{cause}）")
NOT_ON_REMOTE = Words("{remote} has no branch {board}", "{remote} 上没有分支 {board}")
KEEPS_MOVING = Words("{board} keeps moving", "{board} 一直在变动")
TRY_AGAIN = Words("Try again.", "请重试。")
