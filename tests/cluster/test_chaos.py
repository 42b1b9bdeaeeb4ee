"""Real processes under seeded faults. `make soak` runs these for much longer."""

import contextlib
import os
import random
import sys
import time

import pytest

from tests.cluster.harness.history import History
from tests.cluster.harness.node import Kind
from tests.cluster.harness.process import Process
from tests.cluster.harness.proxies import Proxies
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

OURS, JAVA = Kind.KEELSON, Kind.KAFKA
QUORUMS = {
    "three": [OURS] * 3,
    "five": [OURS] * 5,
    "three mixed": [OURS, JAVA, OURS],
    "five mixed": [OURS, JAVA, OURS, JAVA, OURS],
}


@pytest.mark.parametrize("quorum", QUORUMS)
def test_faults_lose_no_acknowledged_write(make_cluster, quorum, seed, pytestconfig):
    chance = random.Random(f"{quorum} {seed}")
    cluster = make_cluster(QUORUMS[quorum])
    nodes = cluster.controllers
    left, spans = pytestconfig.getoption("faults"), [0, 0.01, 0.1, 0.3, 0.6]
    if JAVA in QUORUMS[quorum]:  # A JVM takes seconds to come back, or to be given up for dead.
        left, spans = left // 4, [*spans, 3.5, 3.5]
    with Proxies(nodes) as network:
        cluster.start()
        with History(cluster) as history:
            while left > 0:
                # Half of the time the leader, and sometimes a majority.
                victims = chance.sample(nodes, chance.choice([1, 1, 1, 2, len(nodes) - 1]))
                if chance.random() < 0.5 and (leader := cluster.leader()) not in victims:
                    victims[0] = leader
                if chance.random() < 0.3:
                    network.cut_off(victims, one_way=chance.random() < 0.3)
                    time.sleep(chance.choice(spans))
                    if chance.random() < 0.5:
                        victims = []
                for node in victims:
                    chance.choice([node.kill, node.pause])()
                    left -= 1
                time.sleep(chance.choice(spans))
                network.heal()
                for node in victims:
                    node.resume() if node.paused else node.launch()
                history.wait_for_flow()
        cluster.start()
        history.check()
    print(f"{len(history.acknowledged)} writes acknowledged")


def wait_until_leader_is_missed(follower, logged):
    wait_for("it to miss its leader", lambda: "Leader" in follower.log()[logged:])


def test_follower_that_is_cut_off_and_returns_causes_no_election(make_quorum):
    cluster = make_quorum(3)
    with Proxies(cluster.controllers) as network:
        cluster.start()
        epoch = cluster.quorum()["leader_epoch"]
        for follower, one_way in zip(cluster.followers(), [False, True], strict=True):
            logged = len(follower.log())
            network.cut_off([follower], one_way)
            cluster.write("while it is away")
            wait_until_leader_is_missed(follower, logged)
            time.sleep(3)  # Longer than any of its timers.
            network.heal()
            cluster.wait_until_caught_up()
        assert cluster.quorum()["leader_epoch"] == epoch


def test_busy_machine_changes_leader_at_most_once(make_quorum, tmp_path, pytestconfig):
    cluster = make_quorum(3)
    cluster.start()

    def elections():
        return sum(node.log().count("Leading in epoch") for node in cluster.controllers)

    before = elections()
    with contextlib.ExitStack() as stack, History(cluster, writers=1) as history:
        for _ in range(2 * len(os.sched_getaffinity(0))):
            hog = Process("hog", [sys.executable, "-c", "while True: pass"], tmp_path / "hog.log")
            hog.start()
            stack.callback(hog.kill)
            stack.callback(hog.check_alive)
        time.sleep(pytestconfig.getoption("busy_seconds"))
        history.wait_for_flow()
    assert before > 0
    assert elections() - before <= 1
    history.check()
    print(f"{elections() - before} changes of leader, {len(history.acknowledged)} writes")
