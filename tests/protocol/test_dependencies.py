import pytest

from mdproto.protocol.patterns import expand
from tests.protocol.cases import edited, findings, project, verdict
from tests.support import task


def needs(name, others, state="待领取", *lines):
    return task(name, state, "Claude1", f"- 依赖: {others}", *lines)


@pytest.mark.parametrize(
    ("state", "facts", "why"),
    [
        ("通过", {}, None),
        ("完成", {}, None),
        *((state, {}, "unfinished") for state in ("草稿", "待领取", "进行中", "提交", "打回")),
        ("阻塞", {}, "blocked"),
        ("通过", {"unlanded": {"T1"}}, "unlanded"),
        ("完成", {"abandoned": {"T1"}}, "abandoned"),
    ],
)
def test_a_task_starts_once_its_dependency_is_approved_and_has_landed(state, facts, why):
    before, after = (project(task("T1", state), needs("T2", "T1", now)) for now in ("待领取", "进行中"))
    assert verdict(before, after, "Claude1", **facts) == [f"dependency-open.{why}"] * bool(why)


def test_an_archived_dependency_still_resolves():
    before = project(needs("T2", "T1")).replace({"进度/归档.md": task("T1", "完成")})
    assert verdict(before, edited(before, "待领取", "进行中"), "Claude1", whole=True) == []


def test_an_unknown_id_is_an_error_also_when_its_task_is_removed():
    assert verdict(project(), project(needs("T2", "T1"))) == ["unknown-dependency"]
    assert verdict(project(task("T1", "草稿"), needs("T2", "T1")), project(needs("T2", "T1"))) == ["unknown-dependency"]


def test_a_cycle_is_named_on_each_of_its_tasks():
    others = needs("T2", "T3"), needs("T3", "T1")
    found = findings(project(task("T1"), *others), project(needs("T1", "T2"), *others))
    assert [(f.task, f.details["cycle"]) for f in found] == [(t, "T1 → T2 → T3 → T1") for t in ("T1", "T2", "T3")]
    assert verdict(project(), project(needs("T1", "T1"))) == ["dependency-cycle"]


def test_a_chain_deeper_than_the_stack_is_no_cycle():
    chain = project(*(needs(f"T{n}", f"T{n + 1}") for n in range(1, 2000)), task("T2000"))
    assert verdict(chain, chain, whole=True) == []


def test_undoing_one_cycle_is_not_refused_for_another():
    before = project(needs("T1", "T2, T3"), needs("T2", "T3"), needs("T3", "T1"))
    assert verdict(before, edited(before, "T2, T3", "T3")) == []


def test_a_new_dependency_of_a_running_task_warns():
    before = project(task("T1"), task("T2", "进行中"))
    assert verdict(before, project(task("T1"), needs("T2", "T1", "进行中"))) == ["late-dependency?"]


@pytest.mark.parametrize(
    ("blocked", "purpose", "warns"),
    [("阻塞（等 T2）", "", True), ("阻塞", "- 解除 T1 的阻塞", True), ("阻塞（等 T20）", "- 接着 T1 做", False)],
)
def test_a_task_made_to_unblock_another_should_not_depend_on_it(blocked, purpose, warns):
    after = project(task("T1", blocked), needs("T2", "T1", "待领取", purpose))
    assert verdict(project(task("T1", blocked)), after) == ["deadlock?"] * warns


@pytest.mark.parametrize(("plan", "expected"), [("需要", ["plan-pending"]), ("已接受", []), ("周五做", [])])
def test_a_task_that_needs_a_plan_waits_for_it(plan, expected):
    before = project(task("T1", "待领取", "Claude1", f"- 计划: {plan}"))
    assert verdict(before, edited(before, "待领取", "进行中"), "Claude1") == expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("posts/<slug>.mdx", ["posts/*.mdx"]),
        ("./a.py", ["/a.py"]),
        ("{a,b}/{c, d}", ["a/c", "a/d", "b/c", "b/d"]),
        ("{a,b{c,d}}", ["a", "bc", "bd"]),
        ("users/{id}.py", ["users/*.py"]),
        ("src/x" + "{a,b}" * 40, ["src/**"]),
    ],
)
def test_file_patterns_become_gitignore_patterns(pattern, expected):
    assert expand([pattern]) == expected
