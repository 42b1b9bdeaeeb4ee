"""The settings of the brokers in these tests."""

from tests.cluster.harness.cluster import SMALL_BROKER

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
