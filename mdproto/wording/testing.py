"""Running a task's test by hand."""

from mdproto.wording import Words

NO_SUBMISSION = Words("{task} has no submitted commit to test", "{task} 还没有提交，没有可测试的 commit")
WAIT_FOR_IT = Words("Wait for its owner to submit.", "请等负责人提交。")
NO_COMMIT = Words("the commit {commit} of {task} is not in this repository", "{task} 的 commit {commit} 不在这个仓库里")
FETCH_IT = Words("Fetch it, or have its owner submit again.", "请先 fetch，或让负责人重新提交。")
NO_TEST = Words("{task} has no test", "{task} 没有设置测试")
SET_A_TEST = Words(
    "Set `accept` in {overview} or on the task, and commit it.", "请在 {overview} 或任务里设置 `accept`，并 commit。"
)
NOT_ALLOWED = Words("{command} has changed, and is not allowed here", "{command} 改过了，还没有获准在本机运行")
ALLOW = Words(
    "Read it with `mdproto allow --list`, and run `mdproto allow` on this machine to accept it.",
    "请用 `mdproto allow --list` 查看，再在本机运行 `mdproto allow` 接受它。",
)
NOT_COMMITTED = Words(
    "Your change to `{setting}` is not committed, so this test runs without it.",
    "你对 `{setting}` 的修改还没有 commit，这次测试不会用到它。",
)
TESTING = Words("Testing {task} at {commit}…", "正在测试 {task}（{commit}）…")
PASSED = Words("{task} passed on {commit}.", "{task} 在 {commit} 上通过了测试。")
FAILED = Words("{task} did not pass on {commit}: {why}", "{task} 在 {commit} 上没有通过测试：{why}")
SEE_THE_RUN = Words("All of the output: mdproto runs show {run}", "完整输出：mdproto runs show {run}")
