"""Sharing a board through a git remote."""

from mdproto.wording import Words

NO_SUCH_REMOTE = Words("there is no git remote named {remote}", "没有名为 {remote} 的 git 远端")
USE_ONE_OF = Words("Use one of: {names}.", "请使用其中之一：{names}。")
ADD_THE_REMOTE = Words("Add it with `git remote add origin URL`.", "请用 `git remote add origin URL` 添加。")
DROPPED = Words(
    "{remote} dropped the connection, or refused the login: {said}", "{remote} 断开了连接，或拒绝了登录：{said}"
)
RACED = Words("{remote} keeps moving: {said}", "{remote} 一直在变动：{said}")
KEEPS_MOVING = Words("{remote} keeps moving", "{remote} 一直在变动")
TRY_AGAIN = Words("Try again.", "请重试。")
PUSH_REFUSED = Words("{remote} refused the push: {said}", "{remote} 拒绝了推送：{said}")
LET_IT_PUSH = Words(
    "If the branch is protected, let this login push to it. Otherwise mend what the remote says.",
    "如果分支受保护，请允许这个账号推送。否则请按远端的提示处理。",
)
NO_ANSWER = Words("{remote} cannot be reached: it did not answer", "无法连接 {remote}：它没有应答")
UNREACHABLE = Words("{remote} cannot be reached: {said}", "无法连接 {remote}：{said}")
CHECK_THE_NETWORK = Words("Check the network and its URL.", "请检查网络和它的 URL。")
LOGIN_REFUSED = Words("{remote} refused the login: {said}", "{remote} 拒绝了登录：{said}")
SET_UP_A_LOGIN = Words(
    "mdproto never prompts. Set up an ssh key or a credential helper, until `git push` works unattended.",
    "mdproto 从不询问密码。请配置 ssh 密钥或凭据助手，直到 `git push` 无需人工就能完成。",
)
SLOW = Words("{remote} is slow to answer", "{remote} 应答很慢")
TAKES_NO_PUSH = Words(
    "{remote} can be fetched from, but takes no push: {said}", "可以从 {remote} 拉取，但它不接受推送：{said}"
)
CHECK_PUSH_RIGHTS = Words("Check that this login may push.", "请检查这个账号是否有推送权限。")
CANNOT_UPDATE_REFS = Words("{remote} cannot update its refs: {said}", "{remote} 无法更新它的引用：{said}")
MEND_THE_SERVER = Words("Mend that on the server.", "请在服务器上修复。")
WRONG_BRANCH = Words(
    "the board on {remote} is on {board}, and this checkout is on {here}",
    "{remote} 上的任务板在 {board} 分支，而这个检出目录在 {here} 分支",
)
SWITCH_OR_CHOOSE = Words(
    "Run `git switch {board}`. If {here} is to be the board's branch, push it and set `git config mdproto.branch`.",
    "请运行 `git switch {board}`。如果要把 {here} 作为任务板的分支，请推送它，并设置 `git config mdproto.branch`。",
)
TASK_IN_FILE = Words("{task} of {path}", "{path} 中的 {task}")
LOCAL_COMMITS_CONFLICT = Words(
    "commits made here conflict with {remote} in {places}", "本地的 commit 与 {remote} 冲突：{places}"
)
PULL_AND_SETTLE = Words(
    "Run `git pull --no-rebase {remote}` and settle the conflict.",
    "请运行 `git pull --no-rebase {remote}` 并解决冲突。",
)
ID_REUSED = Words(
    "{tasks} is one task here and another on {remote}, and one of them is archived",
    "{tasks} 在本地和 {remote} 上是不同的任务，而且其中一个已归档",
)
GIVE_A_NEW_ID = Words("Give the one here a new id, and commit that.", "请给本地的任务换一个编号，然后 commit。")
UNRELATED = Words("{branch} shares no history with {remote}/{branch}", "{branch} 与 {remote}/{branch} 没有共同的历史")
CLONE_AFRESH = Words("Clone {remote} afresh, or name the right remote.", "请重新克隆 {remote}，或指定正确的远端。")
REWRITTEN = Words(
    "{branch} was rewritten, and has lost commits that are here", "{branch} 的历史被改写了，丢失了本地还有的 commit"
)
FOLLOW_OR_RESTORE = Words(
    "Run `git rebase --onto {branch} {commit}` to follow it, or `git push` to put them back.",
    "要跟随它，请运行 `git rebase --onto {branch} {commit}`；要恢复这些 commit，请运行 `git push`。",
)
HALF_WRITTEN = Words(
    "{path} has changed on the remote, and is missing or half written here",
    "{path} 在远端有改动，而本地的文件缺失或只写了一半",
)
SAVE_OR_RESTORE = Words(
    "Save it again, commit its removal, or bring it back with `git restore {path}`.",
    "请重新保存，或 commit 这次删除，或用 `git restore {path}` 恢复。",
)
MAY_BE_ACCEPTED = Words(
    "It may have been accepted. Run the same command again: it finds out, and does nothing twice.",
    "远端可能已经接受了。请再运行一次同样的命令：它会查明结果，不会重复操作。",
)
NOT_ALLOWED = Words(
    "{command} has changed, and is not allowed here. "
    "Read it with `mdproto allow --list`, and run `mdproto allow` on this machine to accept it.",
    "{command} 有改动，尚未在本机获准运行。请用 `mdproto allow --list` 查看，再在本机运行 `mdproto allow` 接受它。",
)
LAND_ON_IS_AHEAD = Words(
    "{branch}, where work lands, has commits here that {remote} lacks",
    "合入的目标分支 {branch} 在本地有 {remote} 没有的 commit",
)
PUSH_LAND_ON = Words(
    "Push {branch}, after a pull if need be, or correct `land_on`.",
    "请推送 {branch}（必要时先拉取），或改正 `land_on`。",
)
SHALLOW = Words("this clone is shallow, so it cannot check or land work", "这是浅克隆，无法检查或合入工作")
UNSHALLOW = Words("Run `git fetch --unshallow {remote}`.", "请运行 `git fetch --unshallow {remote}`。")
TASK_CHANGED = Words("{task} has changed", "{task} 发生了变化")
ITS_LEASE_IS_GONE = Words("its lease has gone to another machine", "它的租约已转到另一台机器")
LEASE_IS_GONE = Words("the lease on {task} has gone to another machine", "{task} 的租约已转到另一台机器")
TOO_LATE = Words("Nothing more was admitted from this run: {why}.", "不再受理这次运行的改动：{why}。")
PLAN_IS_OLD = Words("the task or a stop signal has changed", "任务或停止信号发生了变化")
STARTED_ELSEWHERE = Words("{task} has started elsewhere", "{task} 已在别处启动")
KEPT = Words(
    "{task} went on elsewhere. The work done on {machine} is kept at {ref}",
    "{task} 已在别处继续。{machine} 上完成的工作保存在 {ref}",
)
LANDED_ELSEWHERE = Words("{task} was landed by another machine", "{task} 已由另一台机器合入")
TAKEN = Words("{task} was taken by another machine", "{task} 已被另一台机器领取")
STARTED_ON_ANOTHER = Words("{task} was started on another machine", "{task} 是在另一台机器上启动的")
LEASED = Words("{task} is leased to {machine}", "{task} 的租约在 {machine} 上")
OTHERS_AT_WORK = Words(
    "As last fetched, {facts}. This supervisor takes no leases, so a task may run twice. "
    "Stop it, and run `mdproto supervise --remote {remote}`.",
    "根据上次拉取的结果，{facts}。这个调度器不使用租约，任务可能会运行两次。"
    "请停止它，改为运行 `mdproto supervise --remote {remote}`。",
)
RECONNECTED = Words("{remote} answers again", "{remote} 已恢复应答")
