"""What the page's server and the MCP server say, beside what a verb does."""

from mdproto.wording import Words

SERVING = Words(
    "Serving {project} as {roles}. Ctrl-C stops it.", "正以 {roles} 的身份提供 {project} 的页面。按 Ctrl-C 停止。"
)
SERVING_WITH_NO_ROLE = Words(
    "Serving {project} with no role, so actions are refused (give --as PM). Ctrl-C stops it.",
    "正在提供 {project} 的页面，但没有角色，操作都会被拒绝（请加上 --as PM）。按 Ctrl-C 停止。",
)
CANNOT_LISTEN = Words("cannot listen on port {port}: {cause}", "无法监听端口 {port}：{cause}")
ANOTHER_PORT = Words("Give another --port, or 0 for a free one.", "请换一个 --port，或写 0 让系统挑一个空闲的。")
CHECK_THE_PATH = Words("Check the path and its rights.", "请检查路径和权限。")

WRONG_HOST = Words("this is not the server's host name", "这不是本服务器的主机名")
ANOTHER_SITE = Words("the request comes from another site", "这个请求来自别的网站")
BAD_TOKEN = Words("the token is missing or out of date", "token 缺失或已过期")
OPEN_THE_ADDRESS = Words(
    "Open the whole address that `mdproto serve` printed.", "请打开 `mdproto serve` 打印的完整地址。"
)

NO_RUN = Words("there is no such run", "没有这次运行")
NO_VERB = Words("there is no such verb. The verbs: {known}", "没有这个操作。可用的有：{known}")
BAD_SINCE = Words("`since` is not a number", "`since` 不是数字")
GIVE_THE_LAST_ID = Words("Give the last id that you saw, or 0.", "请写你收到的最后一个 id，或写 0。")
NOT_JSON = Words("the body must be application/json", "请求体必须是 application/json")
TOO_LARGE = Words("the body is larger than the limit of 1 MB", "请求体超过了 1 MB 的上限")
NOT_AN_OBJECT = Words("the body is not a JSON object", "请求体不是 JSON 对象")
SEND_FIELDS = Words('Send fields such as {{"id": "T12"}}.', '请发送 {{"id": "T12"}} 这样的字段。')
# By pydantic's type of error. For any other, its own words are shown.
BAD_FIELD = {
    "missing": Words("Missing required argument", "缺少这个必填字段"),
    "extra_forbidden": Words("Unexpected keyword argument", "没有这个字段"),
}
IN_FIELD = Words("`{field}`: {cause}", "`{field}`：{cause}")
SEE_THE_FIELDS = Words("docs/web.md lists each verb's fields.", "各个操作的字段见 docs/web.md。")

SET_THE_ROLE = Words(
    "The role is set where this server is configured: `mdproto mcp --as ROLE`, or MDPROTO_ROLE.",
    "角色要在配置这个服务器的地方设置：`mdproto mcp --as ROLE`，或 MDPROTO_ROLE。",
)
WHOSE_WORK = Words("it is not known whose work to wait for", "不知道要等谁的任务")
NOT_A_STATE = Words("`{typed}` is not a state", "`{typed}` 不是状态")
USE_ONE_OF = Words("Use one of: {known}.", "请使用其中之一：{known}。")
TAKES = Words("{tool} takes {known}.", "{tool} 的参数是：{known}。")
TAKES_NOTHING = Words("{tool} takes no arguments.", "{tool} 没有参数。")
READ_ONLY = Words("{tool} changes the project, and this run is read-only", "{tool} 会改动项目，而本次运行是只读的")
NO_TOOL = Words("there is no tool {tool}", "没有 {tool} 这个工具")
