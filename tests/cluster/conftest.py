import contextlib
import re

import pytest

from tests.cluster.harness import class_archive
from tests.cluster.harness.agent import Agent
from tests.cluster.harness.certificates import Authority
from tests.cluster.harness.cluster import SMALL_BROKER, Cluster
from tests.cluster.harness.programs import KAFKA_VERSION

# The clusters whose logs explain a test's failure.
CLUSTERS = pytest.StashKey[list]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed:
        for cluster in item.stash.get(CLUSTERS, []):
            report.sections += [(str(node.log_file), node.log_tail()) for node in cluster.nodes]
    return report


@pytest.fixture(scope="session")
def agent(tmp_path_factory):
    with Agent(tmp_path_factory.mktemp("agent")) as agent:
        class_archive.prepare(agent, KAFKA_VERSION)
        yield agent


@pytest.fixture(scope="session")
def kind(request):
    return request.config.getoption("controllers")


@pytest.fixture
def make_cluster(request, tmp_path, agent):
    """Makes clusters with controllers of the given kinds for this test alone, not yet started."""
    clusters = request.node.stash.setdefault(CLUSTERS, [])
    with contextlib.ExitStack() as stack:

        def make(kinds, **options):
            class_archive.prepare(agent, options.get("release", KAFKA_VERSION))
            folder = tmp_path / f"cluster-{len(clusters)}"
            clusters.append(stack.enter_context(Cluster(folder, agent, kinds, **options)))
            return clusters[-1]

        yield make
        for cluster in clusters:
            cluster.check_health()


@pytest.fixture
def make_quorum(make_cluster, kind):
    return lambda size, **options: make_cluster([kind] * size, **options)


@pytest.fixture(scope="session")
def shared_cluster(tmp_path_factory, agent, kind):
    with Cluster(tmp_path_factory.mktemp("shared"), agent, [kind] * 3) as cluster:
        for rack in ("east", "east", "west"):
            cluster.add_broker(SMALL_BROKER | {"broker.rack": rack})
        yield cluster


@pytest.fixture
def oversee(request):
    """Checks a shared cluster's health after this test, and shows its logs if the test fails."""
    with contextlib.ExitStack() as stack:

        def add(cluster):
            request.node.stash.setdefault(CLUSTERS, []).append(cluster)
            stack.callback(cluster.check_health)

        yield add


@pytest.fixture
def use_shared(oversee):
    """Oversees a shared cluster, and starts whatever an earlier test has left stopped."""

    def use(cluster):
        oversee(cluster)
        cluster.start()
        return cluster

    return use


@pytest.fixture
def cluster(use_shared, shared_cluster):
    """Three controllers and three Kafka brokers, all in service. Other tests have used them."""
    return use_shared(shared_cluster)


@pytest.fixture
def topic(request):
    """A name that no other test uses, nor this one with other parameters."""
    return re.sub(r"\W+", "-", request.node.name).strip("-")


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "authority")
