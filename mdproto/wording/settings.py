"""Settings that cannot be read, and those that need `mdproto allow`."""

from mdproto.wording import Words

GIVEN_TWICE = Words("setting `{key}` is given twice", "`{key}` 写了两次")
KEEP_ONE = Words("Keep one of the two lines.", "请只保留其中一行。")
NOT_YAML = Words("the front matter is not valid YAML: {cause}", "front matter 不是合法的 YAML：{cause}")
QUOTE_IT = Words(
    "Write each setting as `key: value`, and quote a value that holds `:` or `#`.",
    "每项设置写成 `键: 值`；值里有 `:` 或 `#` 时请加引号。",
)
NOT_KEYS = Words("the front matter is not a set of keys", "front matter 不是一组键值")
WRITE_KEYS = Words("Write `key: value` lines.", "请每行写成 `键: 值`。")
NOT_A_SETTING = Words("`{key}` is not a setting", "`{key}` 不是一项设置")
DID_YOU_MEAN = Words("Did you mean `{key}`?", "是不是想写 `{key}`？")
WRONG_VALUE = Words("setting `{key}` is {value}: {cause}", "`{key}` 的值是 {value}：{cause}")
CORRECT_IT = Words("Correct `{key}`.", "请改正 `{key}`。")
MUST_BE_A_LIST = Words(
    'must be a list, such as ["pnpm", "install"]: it runs with no shell',
    '必须是列表，例如 ["pnpm", "install"]：它不经过 shell 运行',
)
NEEDS_A_COMMAND = Words(
    '`runner: command` needs a line such as `command: ["./agent.sh"]`',
    '`runner: command` 还需要一行，例如 `command: ["./agent.sh"]`',
)
# By pydantic's type of error. In English, its own words will do.
EXPECTED = {
    kind: Words("{library}", chinese)
    for kinds, chinese in {
        "literal_error": "应为 {expected} 之一",
        "greater_than": "应大于 {gt}",
        "greater_than_equal": "应不小于 {ge}",
        "float_parsing float_type finite_number": "应为数字",
        "int_parsing int_type int_from_float": "应为整数",
        "bool_parsing bool_type": "应为 true 或 false",
        "string_type": "应为文字",
        "tuple_type": "应为列表",
    }.items()
    for kind in kinds.split()
}

ROLES_SETTING = Words("{role}'s {setting}", "{role} 的 {setting}")
IN_A_RUN = Words("this is a supervised run", "这里是一次由调度器启动的运行")
ONLY_THE_OPERATOR = Words("Only this machine's operator allows commands.", "只有本机的操作者才能批准命令。")
NOTHING_WAITS = Words("Nothing waits to be allowed.", "没有等待批准的命令。")
RUN_THESE = Words("Run these on this machine?", "要在本机运行这些命令吗？")
NOT_ALLOWED = Words("nothing was allowed", "没有批准任何命令")
ALLOWED = Words("Allowed.", "已批准。")
