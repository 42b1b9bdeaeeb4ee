"""From the SIGKILL of a broker until the cluster has got over it."""

import random
import time

from bench.client import load, stand_ins
from bench.figure import Figure
from bench.rounds import steady_leader, warm_up
from bench.setup import Setup
from tests.cluster.harness.topics import create, in_sync

HEARTBEAT_MS = 2000


def until_committed(setup: Setup) -> list[Figure]:
    figure = Figure("Broker killed, until its fencing is committed", "ms", times=100)
    for system in setup.systems:
        with setup.cluster(system, 3) as cluster:
            cluster.start()
            warm_up(cluster, writes=1000)
            leader = steady_leader(cluster)
            # Enough that the victims never reach the limit on early fencing.
            with stand_ins(cluster, count=2 * setup.broker_rounds):
                for broker in range(2000, 2000 + setup.broker_rounds):
                    with stand_ins(cluster, count=1, first_id=broker) as victim:
                        load("create", broker, 1, 100, leader.address)
                        quorum = cluster.quorum()
                        plan = [victim.process.pid, broker, 100 + random.randrange(HEARTBEAT_MS)]
                        log = [cluster.id, quorum["leader_epoch"], quorum["high_watermark"]]
                        figure.add(system, *load("fencing", *plan, *log, leader.address))
    return [figure]


def until_acknowledged(setup: Setup) -> list[Figure]:
    figure = Figure("Kafka broker killed, until a producer is acknowledged", "ms", times=10)
    for system in setup.systems:
        with setup.cluster(system, 3) as cluster:
            for _ in range(3):
                cluster.add_broker()
            cluster.start()
            create(cluster, "t", replicas=3, configs={"min.insync.replicas": "2"})
            for _ in range(setup.broker_rounds):
                cluster.start()
                victim = cluster.node(in_sync(cluster, "t")[0]["leader"])
                time.sleep(random.randrange(HEARTBEAT_MS) / 1000)
                figure.add(system, cluster.admin("time_outage", topic="t", pid=victim.pid))
                victim.kill()
    return [figure]
