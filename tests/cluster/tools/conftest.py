import pytest

from tests.cluster.harness import topics
from tests.cluster.harness.cluster import SMALL_BROKER, Cluster
from tests.cluster.harness.node import Kind
from tests.cluster.harness.security import STANDARD_AUTHORIZER
from tests.cluster.tools.settling import MARKED_TOPIC, settle

SETTINGS = SMALL_BROKER | {
    "authorizer.class.name": STANDARD_AUTHORIZER,
    "super.users": "User:ANONYMOUS",
    "auto.leader.rebalance.enable": "false",
    "offsets.topic.replication.factor": 1,
    "metadata.log.max.snapshot.interval.ms": 1000,
}
# Some of each kind of thing, made by Kafka's own tools.
FURNITURE = [
    "topics --create --topic orders --partitions 12 --replication-factor 2 --config "
    "retention.ms=5000000 --config cleanup.policy=compact,delete --config min.insync.replicas=2",
    *(
        f"topics --create --topic {name}"
        for name in ("a", "payments.eu", "Logs", "zeta-9", "Aa", "BB")
    ),
    "configs --alter --broker 101 --add-config log.cleaner.backoff.ms=2000",
    "configs --alter --broker-defaults --add-config log.retention.ms=99999999",
    "configs --alter --user alice --add-config "
    "producer_byte_rate=20000000,consumer_byte_rate=1024,request_percentage=2.5",
    "configs --alter --user bob(1) --add-config producer_byte_rate=1",
    "configs --alter --user alice --client shop --add-config producer_byte_rate=7",
    "configs --alter --ip 127.0.0.9 --add-config connection_creation_rate=5",
    "configs --alter --user alice --add-config SCRAM-SHA-256=[password=one]",
    "configs --alter --user carol --add-config SCRAM-SHA-512=[iterations=8192,password=two]",
    "configs --alter --group readers --add-config consumer.session.timeout.ms=50000",
    "configs --alter --client-metrics all --add-config interval.ms=60000",
    "acls --add --allow-principal User:alice --producer --topic orders",
    "acls --add --deny-principal User:bob --deny-host 127.0.0.9 --group g --resource-pattern-type "
    "prefixed",
]


@pytest.fixture(scope="package")
def shared_kafka(tmp_path_factory, agent):
    folder = tmp_path_factory.mktemp("kafka")
    with Cluster(folder, agent, [Kind.KAFKA], settings=SETTINGS) as cluster:
        two_disks = f"{folder / 'node-101'},{folder / 'second-disk'}"
        cluster.add_broker(SETTINGS | {"broker.rack": "east", "log.dirs": two_disks})
        cluster.add_broker(SETTINGS | {"broker.rack": "far-west"})
        cluster.start()
        topics.create(cluster, MARKED_TOPIC)
        for command in FURNITURE:
            cluster.tool(*command.split()).checked()
        cluster.tool("console-producer", "--topic", "a", stdin="one\ntwo\n").checked()
        topics.in_sync(cluster, "orders")
        yield cluster


@pytest.fixture
def kafka(use_shared, shared_kafka):
    """A controller and two brokers, with no Keelson in it. Other tests have used them."""
    settle(use_shared(shared_kafka))
    return shared_kafka
