"""Consumer groups with real members, and Kafka's tool for them."""

import contextlib

import pytest

from tests.cluster.broker.clients import Confluent, Kcat, numbered
from tests.cluster.harness.groups import Group
from tests.cluster.harness.partition import new_partition
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

PARTITIONS = 6


class Members(contextlib.ExitStack):
    """The consumers of a group that has the name of its topic."""

    def __init__(self, cluster, topic):
        super().__init__()
        cluster.admin("create_topic", topic=topic, partitions=PARTITIONS, replicas=3)
        self.client = Confluent(cluster.bootstrap, cluster.agent)
        self.topic = topic
        self.present = []
        self.revocations = []

    def join(self, settings=None):
        # It is by a heartbeat that a member hears of a rebalance.
        consumer = self.client.consumer(
            self.topic, {"heartbeat.interval.ms": 50} | (settings or {})
        )
        consumer.subscribe([self.topic], on_revoke=lambda own, _: self.revocations.append(own))
        self.present.append(self.enter_context(consumer))
        return consumer

    def leave(self, consumer):
        self.present.remove(consumer)
        consumer.close()

    def shares(self):
        """The partitions of each member, once they are spread evenly."""

        def even():
            assert [consumer.poll(0) for consumer in self.present] == [None] * len(self.present)
            shares = [{p.partition for p in consumer.assignment()} for consumer in self.present]
            is_even = {len(share) for share in shares} == {PARTITIONS // len(shares)}
            return is_even and len(set().union(*shares)) == PARTITIONS and shares

        return wait_for("the members to share the partitions", even, 30)


@pytest.mark.parametrize("strategy", ["range", "cooperative-sticky"])
def test_partitions_are_shared_as_members_come_and_go(cluster, topic, strategy):
    with Members(cluster, topic) as members:
        for _ in range(3):
            members.join({"partition.assignment.strategy": strategy})
            members.shares()
        assert Group(cluster, topic).describe()["protocol_data"] == strategy
        for consumer in members.present[:2]:
            members.leave(consumer)
            members.shares()


def test_static_member_restarts_without_a_rebalance(cluster, topic):
    with Members(cluster, topic) as members:
        restarting = members.join({"group.instance.id": "a"})
        members.shares()
        steady = members.join({"group.instance.id": "b"})
        before = members.shares()
        members.revocations.clear()
        members.leave(restarting)
        successor = members.join({"group.instance.id": "a"})
        assert members.shares() == before[::-1]
        assert steady not in members.revocations

        members.join({"group.instance.id": "a"})
        assert "fenced" in successor.poll(30).error().str()
        # librdkafka can hang if it is closed with an assignment that has not been polled.
        members.leave(successor)
        assert members.shares() == before[::-1]


def test_members_and_offsets_outlive_their_coordinator(trio, topic):
    group = Group(trio, topic)
    with Members(trio, topic) as members:
        group.commit(topic, 0)
        for _ in range(2):
            members.join()
            members.shares()
        before = group.describe()
        old = group.coordinator()
        old.kill()
        assert group.coordinator() is not old
        assert group.describe() == before
        assert group.offsets() == {(topic, 0): 0}
        # Only by way of the new coordinator can the old members hear of this one.
        members.join()
        members.shares()
        ids = {member["member_id"] for member in group.describe()["members"]}
        assert ids > {member["member_id"] for member in before["members"]}


def test_kafkas_tool_lists_describes_resets_and_deletes(cluster, agent, topic):
    def tool(*flags):
        output = cluster.tool("consumer-groups", *flags)
        return output.stdout + output.stderr

    def row(*flags):
        header, values = (line.split() for line in tool(*flags).splitlines() if "  " in line)
        return dict(zip(header, values, strict=False))

    kcat, group = Kcat(cluster.bootstrap, agent), ["--group", topic]
    kcat.produce(topic, numbered(0, 10))
    Group(cluster, topic).commit(topic, 7)
    assert topic in tool("--list").split()
    described = row("--describe", *group)
    assert [described[key] for key in ("CURRENT-OFFSET", "LOG-END-OFFSET", "LAG")] == [
        "7",
        "10",
        "3",
    ]

    reset = ["--reset-offsets", *group, "--topic", topic, "--to-offset", 4, "--execute"]
    with Confluent(cluster.bootstrap, agent).consumer(topic, {"client.id": "ours"}) as member:
        member.subscribe([topic])
        assert member.poll(30).offset() == 7
        assert row("--describe", *group, "--members")["CLIENT-ID"] == "ours"
        assert topic in tool("--list", "--state", "stable").split()
        assert "GroupNotEmptyException" in tool("--delete", *group)
        assert "inactive" in tool(*reset)
    assert topic not in tool("--list", "--state", "stable").split()
    tool(*reset)
    assert kcat.consume(topic, topic, 6) == numbered(4, 10)

    tool("--delete-offsets", *group, "--topic", topic)
    assert Group(cluster, topic).offsets() == {}
    assert "successful" in tool("--delete", *group)
    assert topic not in tool("--list").split()


def test_offsets_do_not_pass_to_a_new_topic_of_the_same_name(cluster, topic):
    group = Group(cluster, topic)
    new_partition(cluster, topic)
    group.commit(topic, 5)
    cluster.admin("delete_topic", topic=topic)
    new_partition(cluster, topic, [group.coordinator()])
    assert group.offsets() == {}
