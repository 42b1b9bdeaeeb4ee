import re

import pytest

from tests.cluster.harness.cluster import SMALL_BROKER, Cluster, addresses
from tests.cluster.harness.node import Kind

# As `keelson dev` has them, but for chores that would otherwise keep a test waiting.
QUICK = {
    "group.initial.rebalance.delay.ms": 0,
    "offsets.topic.num.partitions": 3,
    "log.retention.check.interval.ms": 100,
    "log.cleaner.backoff.ms": 100,
}
TRIO = QUICK | {"default.replication.factor": 3, "min.insync.replicas": 2}
PAIR = SMALL_BROKER | QUICK | {"offsets.topic.replication.factor": 2}
# Kafka's controller makes a restarted broker wait out its last session.
PAIR |= {"broker.session.timeout.ms": 4000}


def only_bootstrap_servers(controllers):
    servers = addresses(controllers)
    return {"controller.quorum.voters": None, "controller.quorum.bootstrap.servers": servers}


@pytest.fixture
def topic(request):
    """A name that no other test uses, nor this one with other parameters."""
    return re.sub(r"\W+", "-", request.node.name).strip("-")


@pytest.fixture(scope="package")
def shared_trio(tmp_path_factory, agent):
    folder = tmp_path_factory.mktemp("trio")
    with Cluster(folder, agent, [Kind.KEELSON] * 3, settings=TRIO, combined=True) as cluster:
        yield cluster


@pytest.fixture
def cluster(use_shared, shared_trio):
    """Three combined nodes, all in service. Other tests have used them."""
    return use_shared(shared_trio)


@pytest.fixture
def trio(make_cluster):
    """The same, for this test alone."""
    cluster = make_cluster([Kind.KEELSON] * 3, settings=TRIO, combined=True)
    cluster.start()
    return cluster


@pytest.fixture(scope="package")
def shared_pair(tmp_path_factory, agent):
    folder = tmp_path_factory.mktemp("pair")
    with Cluster(folder, agent, [Kind.KAFKA], settings=PAIR, combined=True) as cluster:
        cluster.add_broker(PAIR | only_bootstrap_servers(cluster.controllers), Kind.KEELSON)
        yield cluster


@pytest.fixture
def pair(use_shared, shared_pair):
    """Kafka's broker and then ours, under Kafka's controller. Other tests have used them.

    The quorum is static, but ours is given only controller.quorum.bootstrap.servers.
    """
    return use_shared(shared_pair)
