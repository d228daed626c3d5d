"""python -m benchmarks.fleet [--short] [--overnight]: see docs/reliability.md."""

import argparse
import json
import signal
import sys

from benchmarks.fleet import checks, scaling, storm
from benchmarks.fleet.stage import Failed, staged

FULL = {"supervisors": 8, "tasks": 200, "faults": 25, "lease": 36.0, "limit": 1800.0, "claims": 32}
SHORT = {"supervisors": 3, "tasks": 10, "faults": 3, "lease": 6.0, "limit": 240.0, "claims": 0}
FULL_OVERNIGHT = {"supervisors": 4, "tasks": 48, "faults": 10, "lease": 15.0, "limit": 900.0, "claims": 0}
SHORT_OVERNIGHT = SHORT | {"tasks": 8, "faults": 1}


def main():
    parser = argparse.ArgumentParser(prog="benchmarks.fleet", description=__doc__)
    parser.add_argument("--short", action="store_true", help="a small storm, and no scaling")
    parser.add_argument("--overnight", action="store_true", help="a storm with stacks and the tested queue")
    parser.add_argument("--only", choices=("storm", "scaling"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--latency", type=float, default=0, help="seconds added to each HTTP request")
    parser.add_argument("--rounds", type=int, default=10, help="of the scaling, for each number of supervisors")
    parser.add_argument("--keep", action="store_true", help="keep the storm's repositories")
    for name, value in FULL.items():
        parser.add_argument(f"--{name}", type=type(value), help=f"default: {value:g}")
    args = parser.parse_args()
    given = {name: value for name, value in vars(args).items() if name in FULL and value is not None}
    short, full = (SHORT_OVERNIGHT, FULL_OVERNIGHT) if args.overnight else (SHORT, FULL)
    size = (short if args.short else full) | given
    claims = size.pop("claims")
    if args.only != "scaling":
        with staged(latency=args.latency, keep=args.keep) as stage:
            outcome = storm.run(stage, seed=args.seed, overnight=args.overnight, **size)
            faults, counts = checks.everything(stage, outcome, size["lease"], args.overnight)
            report = {"seed": args.seed, **size, **outcome.figures, **counts, "violations": faults}
            print(json.dumps(report), flush=True)
            if faults:
                raise Failed(f"{len(faults)} violations")
    for row in scaling.table(claims, args.latency, args.rounds) if claims and args.only != "storm" else ():
        print(json.dumps(row))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the machines are stopped too
    try:
        main()
    except Failed as failure:
        sys.exit(f"failed: {failure}")
