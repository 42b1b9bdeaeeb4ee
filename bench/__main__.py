"""Measures Keelson beside Kafka. With make, pass options as in `make bench ARGS="--only kafka"`."""

import argparse
import resource
import shutil
import signal

from bench import broker, commits, failover, fencing, idle, machine, scale, tools
from bench.chart import chart
from bench.figure import Figure
from bench.report import table
from bench.setup import Setup
from tests.cluster.harness.agent import Agent
from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import ROOT

MEASUREMENTS = {
    "failover": failover.direct,
    "secure-failover": failover.secured,
    "broker-failover": failover.through_a_broker,
    "fencing": fencing.until_committed,
    "producer": fencing.until_acknowledged,
    "broker": broker.measure,
    "tools": tools.measure,
    "idle": idle.measure,
    "commits": commits.measure,
    "million": scale.million,
    "million-failover": scale.million_failover,
    "larger": scale.larger,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("--measure", action="append", choices=MEASUREMENTS, help="default: all")
    parser.add_argument("--only", type=Kind, choices=list(Kind), help="leave the other system out")
    signals = [how.name for how in failover.TARGETS]
    parser.add_argument("--signal", action="append", choices=signals, help="default: all")
    parser.add_argument("--keelson-rounds", type=int, default=20, help="of failover and start")
    parser.add_argument("--kafka-rounds", type=int, default=7, help="of failover and start")
    parser.add_argument("--broker-rounds", type=int, default=3, help="of what needs brokers")
    parser.add_argument("--kafka-warm-up", type=int, default=120, help="seconds, before load")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    # Not in /tmp, which may be in memory, where a sync costs nothing.
    folder = ROOT / "build" / "bench"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    print(machine.describe(folder))
    # A thousand stand-in brokers need two thousand sockets.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    figures: list[Figure] = []
    with Agent(folder) as agent:
        setup = Setup(
            folder=folder,
            agent=agent,
            systems=[options.only] if options.only else list(Kind),
            signals=[signal.Signals[name] for name in options.signal or []] or [*failover.TARGETS],
            rounds={Kind.KEELSON: options.keelson_rounds, Kind.KAFKA: options.kafka_rounds},
            broker_rounds=options.broker_rounds,
            warm_up_seconds={Kind.KEELSON: 2, Kind.KAFKA: options.kafka_warm_up},
        )
        for name in options.measure or MEASUREMENTS:
            measured = MEASUREMENTS[name](setup)
            print(f"\n{table(measured)}", flush=True)
            figures += measured
    (folder / "performance.svg").write_text(chart(figures))
    print(f"\nThe chart is in {folder / 'performance.svg'}")


if __name__ == "__main__":
    main()
