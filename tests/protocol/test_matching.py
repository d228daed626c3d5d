import pytest

from mdproto.project.path_patterns import forbidden, outside
from tests.protocol.cases import CARD, SAMPLE, edited


def forbidding(*patterns):
    return edited(SAMPLE, "- `apps/api/`", "\n".join(f"- `{pattern}`" for pattern in patterns), CARD)


@pytest.mark.parametrize(
    ("pattern", "covered", "other"),
    [
        ("apps/api/", "apps/api/a/b.py", "apps/api2/b.py"),
        ("apps/api", "apps/api/b.py", "x/apps/api/b.py"),
        ("*.lock", "a/b.lock", "a/b.locks"),
        ("./a.py", "a.py", "b/a.py"),
        ("posts/<slug>.mdx", "posts/你好.mdx", "posts/a/b.mdx"),
        ("src/*.{ts,tsx}", "src/a.tsx", "src/a.js"),
        ("app/[id]/", "app/[id]/page.tsx", "app/new/page.tsx"),
    ],
)
def test_a_pattern_means_the_same_on_a_card_and_on_a_task(pattern, covered, other):
    assert [path for path, _ in forbidden(forbidding(pattern), ["Claude1"], [covered, other])] == [covered]
    assert outside([pattern], [covered, other]) == (other,)


def test_an_exception_is_allowed_and_a_malformed_pattern_matches_nothing():
    snapshot = forbidding("!", "#x", "a\\", "apps/**", "!apps/web/**")
    assert forbidden(snapshot, ["Claude1"], ["apps/a.py", "apps/web/a.py"]) == (("apps/a.py", "apps/**"),)


def test_several_roles_may_touch_what_any_of_them_may():
    assert forbidden(SAMPLE, ["Claude1", "Codex"], ["apps/api/a.py", "apps/web/a.ts"]) == ()
    assert forbidden(SAMPLE, ["Claude2", "Codex"], ["apps/web/a.ts"]) == (("apps/web/a.ts", "apps/web/"),)


def test_a_card_that_forbids_the_team_folder_can_still_move_its_tasks():
    assert forbidden(forbidding("协作/"), ["Claude1"], ["协作/任务板.md"]) == ()


def test_a_task_that_names_no_files_covers_all():
    assert outside([], ["a.py"]) == ()
