import pytest

from mdproto.runners.tool_edits import DoesNotApply, tool_edits

TEXT = "# A\nstate: 1\n\n# B\nstate: 1\n"


def patch(body):
    return tool_edits("apply_patch", {"command": f"*** Begin Patch\n{body}*** End Patch\n"})


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("hunks", "expected"),
    [
        ("@@\n-state: 1\n+state: 2\n", "# A\nstate: 2\n\n# B\nstate: 1\n"),
        ("-state: 1  \n+state: 2\n", "# A\nstate: 2\n\n# B\nstate: 1\n"),
        ("@@ # B\n-state: 1\n+state: 2\n", "# A\nstate: 1\n\n# B\nstate: 2\n"),
        ("@@\n-state: 1\n+state: 2\n*** End of File\n", "# A\nstate: 1\n\n# B\nstate: 2\n"),
        ("@@\n-state: 1\n+one\n+two\n@@\n-state: 1\n+three\n", "# A\none\ntwo\n\n# B\nthree\n"),
        ("@@\n state: 1\n\n-# B\n+# C\n", "# A\nstate: 1\n\n# C\nstate: 1\n"),
        ("@@ # A\n+more\n", TEXT + "more\n"),
    ],
)
def test_a_hunk_lands_where_codex_would_put_it(hunks, expected, line_end):
    [edit] = patch(f"*** Update File: a.md\n{hunks}")

    assert edit.result(TEXT.replace("\n", line_end)) == expected


def test_one_patch_adds_deletes_and_moves():
    edits = patch(
        "*** Add File: 新.md\n+*** Delete File: quoted\n*** Delete File: old.md\n"
        "*** Update File: from.md\n*** Move to: to.md\n@@\n-x\n+y\n"
    )

    assert [(edit.path, edit.source, edit.result("x\n")) for edit in edits] == [
        ("新.md", None, "*** Delete File: quoted\n"),
        ("old.md", None, None),
        ("to.md", "from.md", "y\n"),
        ("from.md", None, None),
    ]


@pytest.mark.parametrize(("everywhere", "expected"), [(False, "b\na\n"), (True, "b\nb\n")])
def test_an_edit_replaces_once_or_everywhere(everywhere, expected):
    change = {"old_string": "a\n", "new_string": "b\n", "replace_all": everywhere}
    [edit] = tool_edits("Edit", {"file_path": "a.md", **change})

    assert edit.result("a\r\na\r\n") == expected


def test_an_edit_of_text_that_is_not_there_does_not_apply():
    edit = tool_edits("Edit", {"file_path": "a.md", "old_string": "gone", "new_string": ""})

    for each in [*edit, *patch("*** Update File: a.md\n@@\n-state\n")]:
        with pytest.raises(DoesNotApply):
            each.result(TEXT)
