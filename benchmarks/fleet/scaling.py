"""Claims per second, when every supervisor has free slots and wants the same branch."""

import time
from statistics import mean

from benchmarks.fleet.stage import staged, until

SUPERVISORS = 1, 2, 4, 8
INTERVAL = 2


def table(claims, latency, rounds):
    """Means of rounds that are spread over the interval. The sizes take turns, so a slow minute slows them all."""
    delays = (INTERVAL * number / rounds for number in range(rounds))
    results = [{count: one_round(count, claims, latency, delay) for count in SUPERVISORS} for delay in delays]
    for count in SUPERVISORS:
        means = {name: mean(each[count][name] for each in results) for name in results[0][count]}
        row = {"claims_per_second": claims / means["claimed_after"], **means}
        about = {"supervisors": count, "latency_ms": round(latency * 1000), "claims": claims}
        yield about | {name: round(value, 2) for name, value in row.items()}


def one_round(supervisors, claims, latency, delay):
    """Times are in seconds, from the push with which the PM offers the tasks."""
    with staged(latency=latency) as stage:
        tasks = [f"### T{n} · work\n- 状态: 待领取\n- 负责: Dev\n\n" for n in range(1, claims + 1)]
        stage.publish(tasks, "exec sleep 600", slots=claims, max_parallel=claims, lease=1200, sync_interval=INTERVAL)
        fetches = stage.server.fetches

        def after_a_fetch():
            settled = time.time() + 0.5  # the first ones are part of starting up
            until(lambda: any(moment > settled and login == "m1" for moment, login in fetches), 30, "a fetch")
            time.sleep(delay)

        machines = stage.start(supervisors, after_a_fetch)
        until(lambda: sum(len(m.events("started")) for m in machines) >= claims, 30 + 5 * claims, "every claim")
        pushes, started = list(stage.server.pushes), time.time()
        offered = max(push.answered for push in pushes if push.login == "pm")
        won = [push for push in pushes if push.accepted and push.login != "pm" and "refs/heads/main" in push.refs]
        return {
            "fetched_after": min(moment for moment, _ in fetches if moment > offered) - offered,
            "claimed_after": won[-1].answered - offered,
            "started_after": started - offered,
            "pushes": len(won),
            "retries_per_claim": sum(machine.retries() for machine in machines) / claims,
            "server_ms_per_push": 1000 * mean(push.answered - push.arrived for push in won),
        }
