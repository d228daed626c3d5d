"""What `mdproto check` says beside its findings. A commit hook that finds nothing does not load it."""

from mdproto.wording import Words

CHECKED_PROJECT = Words("Checked the project: {errors}, {warnings}.", "已检查项目：{errors}，{warnings}。")
CHECKED_COMMITS = Words("Checked {commits}: {errors}, {warnings}.", "已检查{commits}：{errors}，{warnings}。")
NO_COMMITS = Words("no commits", " 0 个 commit")
ONE_COMMIT = Words("1 commit", " 1 个 commit")
COMMITS = Words("{count} commits", " {count} 个 commit")
NO_ERRORS = Words("no errors", "没有错误")
ONE_ERROR = Words("1 error", "1 个错误")
ERRORS = Words("{count} errors", "{count} 个错误")
NO_WARNINGS = Words("no warnings", "没有警告")
ONE_WARNING = Words("1 warning", "1 个警告")
WARNINGS = Words("{count} warnings", "{count} 个警告")

RANGE_STANDS_ALONE = Words(
    "--range reads each commit's role from its trailer, and takes no --staged or --as.",
    "--range 从每个 commit 的 trailer 读取角色，不能与 --staged 或 --as 同用。",
)
JSON_OR_FORMAT = Words("Give --json or --format, not both.", "--json 和 --format 只能选一个。")
WRITE_IS_UNFINISHED = Words("a write by mdproto is not finished", "mdproto 有一次写入尚未完成")
CHECK_THEN_COMMIT = Words(
    "Run `mdproto check --staged`, then commit again.", "请运行 `mdproto check --staged`，然后重新 commit。"
)
NOT_A_RANGE = Words("`{revisions}` is not a range of commits here", "`{revisions}` 在这里不是一个 commit 范围")
GIVE_A_RANGE = Words(
    "Give one such as origin/main..HEAD. In CI: {fetch}", "请给出 origin/main..HEAD 这样的范围。在 CI 中：{fetch}"
)
SHALLOW_CLONE = Words("this clone is shallow, and lacks part of {revisions}", "这是浅克隆，缺少 {revisions} 的一部分")
FETCH_THE_HISTORY = Words(
    "Fetch the whole history: `git fetch --unshallow`, or `fetch-depth: 0` in GitHub Actions.",
    "请获取完整历史：运行 `git fetch --unshallow`，或在 GitHub Actions 中设置 `fetch-depth: 0`。",
)
NOTHING = Words("(nothing)", "（空）")
