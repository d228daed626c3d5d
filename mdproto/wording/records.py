"""Stored records that cannot be read."""

from mdproto.wording import Words

TOO_NEW = Words("{path} was written by a later mdproto", "{path} 是更新版本的 mdproto 写的")
UPGRADE = Words("Upgrade mdproto.", "请升级 mdproto。")
NOT_JSON = Words("it is not a JSON record", "它不是 JSON 记录")
BAD_COUNTERS = Words(
    "{path} cannot be read ({cause}). Run counts, waits and spending start from zero. The file is kept as {kept}",
    "无法读取 {path}（{cause}）。运行次数、等待和花费都从零算起。原文件保存在 {kept}",
)
BAD_MANIFEST = Words(
    "{path} cannot be read ({cause}), so that run is left out. Mend the file, or delete its folder",
    "无法读取 {path}（{cause}），已略过这次运行。请修复该文件，或删除它所在的目录",
)
CHECK_THE_RIGHTS = Words("Check the file's rights.", "请检查该文件的权限。")
