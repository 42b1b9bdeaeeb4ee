import pytest

from tests.cluster.broker.settings import PAIR, TRIO
from tests.cluster.harness.cluster import Cluster, only_bootstrap_servers
from tests.cluster.harness.node import Kind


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
