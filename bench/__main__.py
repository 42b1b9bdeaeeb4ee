"""Measures Keelson beside Kafka. With make, pass options as in `make bench ARGS="--only kafka"`."""

import argparse
import shutil
import signal

from bench import broker_failover, failover, machine
from bench.setup import Setup
from tests.cluster.harness.agent import Agent
from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import ROOT

MEASUREMENTS = {"failover": failover.measure, "broker-failover": broker_failover.measure}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("--measure", action="append", choices=MEASUREMENTS, help="default: all")
    parser.add_argument("--only", type=Kind, choices=list(Kind), help="leave the other system out")
    signals = [how.name for how in failover.TARGETS]
    parser.add_argument("--signal", action="append", choices=signals, help="default: all")
    parser.add_argument("--keelson-rounds", type=int, default=20, help="for each signal")
    parser.add_argument("--kafka-rounds", type=int, default=7, help="for each signal")
    parser.add_argument("--broker-rounds", type=int, default=3, help="for each system")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    # Not in /tmp, which may be in memory, where a sync costs nothing.
    folder = ROOT / "build" / "bench"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    print(machine.describe(folder))
    with Agent(folder) as agent:
        setup = Setup(
            folder=folder,
            agent=agent,
            systems=[options.only] if options.only else list(Kind),
            signals=[signal.Signals[name] for name in options.signal or []] or [*failover.TARGETS],
            rounds={Kind.KEELSON: options.keelson_rounds, Kind.KAFKA: options.kafka_rounds},
            broker_rounds=options.broker_rounds,
        )
        for name in options.measure or MEASUREMENTS:
            print(f"\n{MEASUREMENTS[name](setup)}", flush=True)


if __name__ == "__main__":
    main()
