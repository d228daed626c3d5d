from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdproto.project.remote.leases import Lease
from mdproto.supervisor.policy.stopping import KILL_AFTER
from mdproto.supervisor.policy.world import Now
from mdproto.supervisor.remote.heartbeat import next_fetch
from mdproto.supervisor.remote.leases import Leases


def at(seconds, offset=0.0):
    return Now(1e9 + offset + seconds, offset + seconds)


def value(name, seconds=120):
    return {"T1": (name, Lease("a", "machine a", seconds=seconds))}


def test_a_lease_runs_out_once_one_value_has_been_seen_for_its_whole_length():
    watcher = Leases("b").saw(value("1"), at(10)).saw(value("1"), at(100))
    assert ["T1" in watcher.elsewhere(at(moment)) for moment in (129, 130)] == [True, False]
    assert "T1" in watcher.saw(value("2"), at(129)).elsewhere(at(248))


def test_time_without_sight_of_the_remote_does_not_count():
    watcher = Leases("b").saw(value("1"), at(0)).out_of_sight()
    assert "T1" in watcher.elsewhere(at(1000))
    assert "T1" in watcher.saw(value("1"), at(1000)).elsewhere(at(1119))


def test_a_holder_renews_each_quarter_and_stops_at_three():
    holder = Leases("a").saw(value("1"), at(1)).renewed(["T1"], at(0))
    assert holder.renew_in(at(10)) == 20
    assert [holder.may_run("T1", at(moment)) for moment in (89, 90)] == [True, False]


def test_a_machine_that_slept_stops_when_it_wakes():
    holder = Leases("a").saw(value("1"), at(0)).renewed(["T1"], at(0))
    assert not holder.may_run("T1", Now(at(3600).wall, awake=1))


def test_a_lease_found_after_a_restart_must_be_renewed_before_it_is_used():
    holder = Leases("a").saw(value("1"), at(0))
    assert not holder.may_run("T1", at(0))
    assert holder.renew_in(at(0)) < 0


def test_a_lease_that_was_taken_over_stops_the_run_at_once():
    holder = Leases("a").saw(value("1"), at(0)).renewed(["T1"], at(0))
    assert not holder.saw({"T1": ("2", Lease("b"))}, at(1)).may_run("T1", at(1))


@given(st.integers(10, 600), st.integers(-(10**6), 10**6), st.integers(0, 50), st.integers(0, 700))
def test_a_run_is_dead_before_anyone_may_take_its_task_whatever_the_clocks_say(seconds, skew, delay, moment):
    holder = Leases("a").saw(value("1", seconds), at(delay)).renewed(["T1"], at(0))
    watcher = Leases("b").saw(value("1", seconds), at(delay, skew))
    if holder.may_run("T1", at(moment)):
        assert "T1" in watcher.elsewhere(at(moment + KILL_AFTER, skew))


@given(st.floats(0, 1e7), st.sampled_from([0.3, 2, 10]))
def test_machines_that_start_together_fetch_at_different_moments_and_once_in_each_interval(start, interval):
    moments = [next_fetch(f"{number:x}".ljust(16, "0"), start, interval) for number in range(8)]
    assert all(start <= moment <= start + interval for moment in moments)
    assert min(later - earlier for earlier, later in pairwise(sorted(moments))) > interval / 17
    assert next_fetch("0" * 16, moments[0] + interval / 3, interval) - moments[0] == pytest.approx(interval, abs=1e-6)
