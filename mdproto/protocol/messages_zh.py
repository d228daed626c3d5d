"""The Chinese wording of every finding. Keys and placeholders are those of `messages`."""

from __future__ import annotations

FIX = "修复"
SUGGESTION = "是不是想写 {near}？"
_ASK = "请撤销，需要的话请 PM 来改。"

# fmt: off
CHINESE: dict[str, tuple[str, str]] = {
    "not-utf8": ("这个文件不是 UTF-8 文本", "请另存为 UTF-8 编码。"),
    "too-large": ("任务板上的任务超过了 {limit} 个", "请把已完成的任务移到别的文件。"),
    "unclosed-fence": ("这个代码块没有闭合", "请补上结束标记。"),
    "unclosed-comment": ("这段注释没有闭合", "请在本段结束前补上 `-->`。"),
    "conflict-markers": ("文件里还留着合并冲突", "请保留其中一方，并删掉冲突标记。"),
    "status-without-id": (
        "`{text}` 所在的标题不是任务", "任务标题须为 2 到 4 级，并以编号开头：`### T12 · 标题`。"),
    "unclear-status": (
        "{task} 的状态 `{value}` 以「{state}」开头，后面却还连着别的话",
        "如果就是「{state}」，请把其余的话放进括号：`{state}（说明）`。如果不是，请写出真正的状态。"),
    "unread-shape": (
        "写在表格或复选框列表里的任务不会被读取", "请给每个任务写一个标题，如 `### T12 · 标题`，字段写在标题下面。"),
    "unknown-project-status": (
        "无法识别 PROJECT_STATUS 的值 `{value}`，因此不会启动任何 agent", "请写 ACTIVE、PAUSED 或 DONE。"),
    "bad-role-name": (
        "`{role}` 不能用作角色名",
        "请把角色卡命名为 方向-名字.md，或设置 `role:`；名字只能含文字、数字、`.`、`_` 和 `-`。"),
    "duplicate-role": ("{role} 还有另一张角色卡：{other}", "请删掉一张，或给它另设一个 `role:`。"),
    "stop-now-is-set": (
        "STOP_NOW 里写着 `{value}`，这同样会让 {role} 停工", "要让 {role} 继续工作，请留空或只写注释。"),
    "duplicate-id": ("编号 {task} 已被上面的任务占用", "请给这个任务换一个编号。"),
    "missing-status": ("{task} 没有状态", "请加一行，如 `- 状态: 草稿`。"),
    "unknown-status": ("{task} 的状态 `{value}` 不是一个明确的状态", "请写其中之一：{known}。"),
    "doubled-status": ("{task} 有不止一行状态", "请只保留一行。"),
    "no-owner": ("{task} 没有负责人，不会有人领取", "请运行 `mdproto task assign {task} ROLE`。"),
    "unknown-owner": (
        "{task} 的负责人 {owner} 没有角色卡",
        "请改成已有的角色，或新建 {folder}/方向-{owner}.md，并写上一行 `STOP_NOW:`。"),
    "unclear-value.priority": ("无法识别 {task} 的优先级，按 P2 处理", "请写 P0 到 P9，或 高、中、低。"),
    "unclear-value.limit": ("无法识别 {task} 的这项上限，已忽略", "请写一个不小于 1 的整数。"),
    "unclear-value.after": ("{task} 的依赖被读作：{read}", "请先列出编号，说明写在括号里。"),
    "heading-space": (
        "{task} 会被当作任务，但 markdown 阅读器不会把这一行显示为标题", "请以 `#` 开头，后面跟一个半角空格。"),
    "unknown-dependency": ("{task} → {other}：没有 {other} 这个任务", "请改正编号，或删掉这项依赖。"),
    "dependency-cycle": ("这些任务在互相等待：{cycle}", "请删掉其中一项依赖。"),
    "deadlock": ("{task} 本是为了解除 {other} 的阻塞，却又依赖它", "请从 {task} 的依赖里删掉 {other}。"),
    "late-dependency": (
        "{task} 已经开工，它的代码并不基于 {other}", "如果必须等 {other}，请把 {task} 设为阻塞。"),
    "dependency-open.unfinished": ("{task} 依赖的 {other} 还没有通过", "请先领取别的任务。"),
    "dependency-open.blocked": ("{task} 依赖的 {other} 处于阻塞状态", "需要 PM 先解除 {other} 的阻塞。"),
    "dependency-open.abandoned": ("{task} 依赖的 {other} 已被放弃", "需要 PM 删掉这项依赖，或取消 {task}。"),
    "dependency-open.unlanded": (
        "{task} 依赖的 {other} 的代码还没有合入",
        "`mdproto supervise` 会合入已通过的代码。如果它在等 PM，`mdproto status` 会说明原因。"),
    "plan-pending": ("{task} 要先有一份 PM 接受的计划", "请 PM 运行 `mdproto task plan {task}`。"),
    "pm-only.state": ("{who} 无权把 {task} 设为「{new}」", "请改回「{old}」。只有 PM 能写「{new}」。"),
    "pm-only.status-line": ("{who} 无权改写 {task} 的状态行", _ASK),
    "pm-only.definition": (
        "{who} 无权修改 {task} 的标题、描述或字段", "请撤销。有话要说，可以追加一行 `- 备注: ...`。"),
    "pm-only.add-task": ("{who} 无权新增任务 {task}", _ASK),
    "pm-only.remove-task": ("{who} 无权删除任务 {task}", "请把它恢复。"),
    "pm-only.prose": ("{who} 无权修改任务板的正文或任务的顺序", _ASK),
    "pm-only.page": ("{who} 无权修改 {path}", _ASK),
    "pm-only.card": (
        "{who} 无权增删角色卡，也无权修改卡上的设置、STOP_NOW 或角色定义",
        "请撤销。agent 只能写私域笔记：追加在末尾，不要加 `##` 标题。"),
    "pm-only.override": ("{who} 无权使用 MDPROTO_OVERRIDE", "请去掉这个变量。只有 PM 单独署名时才能用它。"),
    "owner-only.state": ("{who} 无权把 {task} 设为「{new}」：它的负责人是 {owner}", "请改回「{old}」。"),
    "owner-only.note": ("{who} 无权在 {task} 上写备注", "请撤销，改用 `mdproto note TEXT`。"),
    "owner-only.submission": ("{who} 无权给 {task} 添加提交记录", "请删掉它。只有负责人才能提交。"),
    "owner-only.card": ("{who} 无权在 {role} 的角色卡上写东西", "请撤销，写到自己的角色卡上。"),
    "append-only.note": ("{who} 无权修改 {task} 已有的备注", "请恢复原样，在下面另起一行。"),
    "append-only.submission": ("{who} 无权修改 {task} 已有的提交记录", "请恢复原样，新的记录写在它下面。"),
    "append-only.card": ("{who} 无权修改已有的私域笔记", "请恢复原样，在这一节的末尾追加。"),
    "illegal-move": ("{task} 不能从「{old}」变为「{new}」", "从「{old}」出发，{who} 可以改为：{allowed}。"),
    "illegal-move.none": ("{task} 不能从「{old}」变为「{new}」", "请改回「{old}」。下一步不由 {who} 决定。"),
    "wrong-state": ("{task} 现在是「{state}」，不能执行 {verb}", "详情见 `mdproto task show {task}`。"),
    "illegal-start": ("新任务 {task} 不能从「{state}」开始", "请从「草稿」或「待领取」开始。"),
    "illegal-removal": (
        "{task} 处于「{state}」，不能从任务板上移除",
        "请把它恢复，先运行 `mdproto task cancel {task} --reason TEXT`。"),
    "reused-id": ("编号 {task} 已被 {archive} 里的任务用过", "请用新的编号，`mdproto task add` 会自动分配。"),
    "no-reason": ("{task} 被设为「{state}」，但没有写原因", "请在任务下加一行说明原因。"),
    "no-submission": (
        "没有新的提交记录，{task} 不能从「{old}」变为「{new}」",
        "请改回「{old}」，由负责人运行 `mdproto task submit {task} --test TEXT`。"),
    "closed-task": ("{task} 处于「{state}」，不再接受新的提交记录", "请删掉新加的记录。"),
    "incomplete-submission": ("{task} 的提交记录缺少：{missing}", "请把五个字段填全。"),
    "wrong-author": ("提交记录的作者 {author} 不是 {task} 的负责人", "请填写负责人：{owner}。"),
    "unknown-commit": (
        "{task} 的提交记录里写的 `{commit}` 不是本仓库的 commit",
        "请先把代码 commit，再填上 `git rev-parse HEAD` 输出的哈希。"),
    "nested-repository": (
        "{task} 的改动里，{folder} 是一个独立的 git 仓库，其中的文件不会合入",
        "请删掉该目录下的 `.git`，对该目录运行 `git rm --cached`，再添加并提交其中的文件。"),
    "out-of-scope": ("{task} 的改动超出了它的文件范围：{files}", "请去掉这些改动，或请 PM 放宽任务的文件范围。"),
    "merge-markers": (
        "{task} 的改动里，{files} 还留着合并冲突标记", "请解决每个文件里的冲突，删掉标记，commit 之后重新提交。"),
    "nothing-committed": (
        "{task} 没有可提交的 commit，而 worktree 里有未 commit 的改动：{files}",
        "请运行 `git add` 和 `git commit`，或撤销这些改动，然后重新提交。"),
    "foreign-work.copied": (
        "{task} 的改动加入了 {files}，它是 PM 的文件，只是被复制进了 worktree",
        "请对它运行 `git rm --cached`，commit 之后重新提交。"),
    "foreign-work.task": (
        "{task} 的改动里带着 {other} 的 commit，而它还没有合入",
        "请用 `git rebase` 或 `git reset` 去掉它们，再重新提交。如果 {task} 需要它们，请询问 PM。"),
    "later-commits": (
        "{task} 在所提交的 commit 之后还有 commit，它们不会合入。改动了 {files}",
        "要一并合入，请趁它处于「提交」时运行 `mdproto task amend {task}`。"),
    "left-out": (
        "{task} 的 worktree 里有未 commit 的改动，它们不会合入：{files}",
        "要一并合入，请在那里 commit，再趁它处于「提交」时运行 `mdproto task amend {task}`。"),
    "left-out.ignored": (
        "{task} 的 worktree 里有被 git 忽略的文件，它们不会合入：{files}",
        "要一并合入，请在那里 `git add -f` 并 commit，再趁它处于「提交」时运行 `mdproto task amend {task}`。"),
    "left-out.folder": (
        "{task} 改动了 {files}，那里是 PM 的文件，任务的改动不会合入",
        "如果需要，请用 `git checkout {commit} -- 路径` 取出。"),
    "newer-submission": ("{task} 有一份更新的提交 {commit} 正在测试", "请等它测完，审阅那一份。"),
    "stale-test": (
        "{task} 通过的测试已经过时，因为之后 `{setting}` 改了", "请运行 `mdproto task retest {task}`。"),
    "failed-test": (
        "{task} 的提交最近一次测试失败了",
        "详情见 `mdproto task review {task}`。请打回，或运行 `mdproto task retest {task}`。"),
    "forbidden-path.folder": (
        "{task} 改动了 {files}，所在目录属于 PM，这部分无法合入",
        "请撤销这处改动，commit 之后重新提交。如果任务需要它，请让 PM 把这些文件移走。"),
    "forbidden-path": ("{who} 无权改动 {path}：角色卡的禁动目录里有 `{pattern}`", _ASK),
    "forbidden-path.submitted": (
        "{task} 改动了 {file}，而角色卡的禁动目录里有 `{pattern}`", "请撤销这处改动，commit 之后重新提交。"),
    "not-this-task": ("本次运行只负责 {own}，不能修改 {task}", "请撤销。"),
    "read-only-run": ("本次运行不能修改 {path}", "请撤销。"),
    "stray-file": ("运行中写到 {folder}/ 的文件不会合入", "请把它移出 {folder}/，或写进自己的私域笔记。"),
    "no-role": (
        "协议文件有改动，但不知道是谁写的",
        "请设置 MDPROTO_ROLE=NAME 或加上 `--as NAME`。担任 PM 的人可以运行 `git config mdproto.role PM`。"),
    "no-role.trailer": (
        "这个 commit 改动了协议文件，却没有 Mdproto-Role 署名",
        "请装好钩子（`mdproto hook install`）再 commit，不要加 --no-verify。"
        "`git commit --amend --no-edit` 可以给上一个 commit 补上署名。"),
    "unknown-role": ("没有 {role} 这个角色", "请使用其中之一：{known}。"),
    "override": ("PM 强制跳过了规则：{reason}", "无需处理：原因已记入 commit。"),
    "ignored-file": (
        "git 忽略了这个文件，它的改动既不会被检查，也不会被共享",
        "请删掉 `git check-ignore -v {path}` 指出的那条规则。"),
    "bad-setting": ("设置有误：{cause}", "{advice}"),
    "broken-link": ("链接指向的 {target} 不存在", "请改正路径，或删掉这个链接。"),
    "unreachable-card": ("从 {start} 顺着链接找不到这张角色卡", "请在协作总览里加上它的链接。"),
    "half-written": (
        "这个文件是空的或只写了一半，因此仍以上一个完好的版本为准",
        "请重新保存。如果确实要删减，请运行 `git commit {path}`。"),
    "missing-file": (
        "这个文件不见了，因此仍以上一个完好的版本为准",
        "用 `git restore {path}` 可以找回。如果确实要删除，请运行 `git commit {path}`。"),
    "stale-conflict": (
        "这次保存基于旧的内容：其中的 `{ours}` 与期间写入的 `{theirs}` 冲突",
        "请重新编辑那一行；如果就要保持现状，请运行 `git commit {path}`。"),
    "review-only": ("审核只能通过或打回已提交的 {task}，以及追加备注", "请撤销。"),
    "review-only.own": ("{task} 是 {who} 自己做的，不能由它审核", "请撤销。{task} 需要由人来审核。"),
    "early-submission": (
        "{task} 有了新的提交记录，状态却还是「{old}」",
        "请在同一次改动里把它设为「{new}」：先前写好的记录不算数。"),
    "unread-signal": (
        "这一行以 {name} 开头，但不会被当作信号",
        "请只写一行 `{name}: 值`。如果只是正文，请给名字加上反引号。"),
    "misplaced-signal": ("{name} 写在这里不起作用", "请把这一行移到第一个 `##` 标题之前。"),
    "stop-now-is-set.below": (
        "紧跟在 STOP_NOW 下面的 `{value}` 被当作停工原因，{role} 会因此停工",
        "如果它不是停工原因，请在它上面空一行。"),
}
# fmt: on
