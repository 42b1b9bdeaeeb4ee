"""Real clients work with their defaults, and are told at once of what the broker lacks."""

import contextlib
import time

import confluent_kafka
import pytest

from tests.cluster.broker.clients import Confluent, JavaConsole, KafkaPython, Kcat, numbered
from tests.cluster.harness.agent import KafkaError
from tests.cluster.harness.batches import CODECS, codecs_in, now_ms
from tests.cluster.harness.groups import Group
from tests.cluster.harness.partition import new_partition
from tests.cluster.harness.programs import run
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

# librdkafka sends a batch as it is if compression would make it no smaller.
WORDY = [value * 20 for value in numbered(0, 50)]


@pytest.mark.parametrize("client_type", [Kcat, JavaConsole, Confluent, KafkaPython])
def test_client_produces_consumes_and_resumes(cluster, agent, topic, client_type):
    client = client_type(cluster.bootstrap, agent)
    for start in (0, 100):
        values = numbered(start, start + 100)
        client.produce(topic, values)
        assert client.consume(topic, topic, 100) == values
        assert Group(cluster, topic).offsets() == {(topic, 0): start + 100}


def test_admin_client_manages_a_topic(cluster, topic):
    assert sorted(cluster.admin("list_brokers")) == [1, 2, 3]
    cluster.admin("create_topic", topic=topic, partitions=2, replicas=3)
    cluster.admin("grow_topic", topic=topic, partitions=5)
    assert [len(p["isr"]) for p in cluster.admin("describe_topic", topic=topic)] == [3] * 5
    cluster.admin("set_config", topic=topic, key="retention.ms", value="12345")
    assert cluster.admin("describe_configs", topic=topic) == {"retention.ms": "12345"}
    with pytest.raises(KafkaError, match="TopicExistsException"):
        cluster.admin("create_topic", topic=topic)
    cluster.admin("delete_topic", topic=topic)
    assert cluster.admin("describe_topic", topic=topic) == []


@pytest.mark.parametrize(
    ("command", "flags", "expected"),
    [
        ("metadata-quorum", "describe --status", "CurrentVoters"),
        ("features", "describe", "metadata.version"),
        ("configs", "--describe --all --broker 1", "min.insync.replicas=2"),
    ],
)
def test_kafkas_tool_works_through_a_broker(cluster, command, flags, expected):
    assert expected in cluster.tool(command, *flags.split()).checked()


@pytest.mark.parametrize(("writer", "reader"), [(JavaConsole, Confluent), (Confluent, JavaConsole)])
def test_each_codec_passes_from_one_client_to_another(cluster, agent, topic, writer, reader):
    partition = new_partition(cluster, topic)
    for codec in CODECS:
        writer(cluster.bootstrap, agent).produce(topic, WORDY, codec)
    assert codecs_in(partition.bytes_on(partition.leader())) == set(CODECS)
    expected = WORDY * len(CODECS)
    assert reader(cluster.bootstrap, agent).consume(topic, topic, len(expected)) == expected


@pytest.mark.parametrize("stored", CODECS)
def test_topic_stores_its_own_codec(cluster, agent, topic, stored):
    setting = "uncompressed" if stored == "none" else stored
    partition = new_partition(cluster, topic, configs={"compression.type": setting})
    for codec in CODECS:
        Kcat(cluster.bootstrap, agent).produce(topic, WORDY, codec)
    assert codecs_in(partition.bytes_on(partition.leader())) == {stored}
    expected = WORDY * len(CODECS)
    for reader in (Kcat, JavaConsole):
        client = reader(cluster.bootstrap, agent)
        assert client.consume(topic, f"{topic}-{reader.__name__}", len(expected)) == expected


def test_log_append_time_replaces_the_producers(cluster, topic):
    new_partition(cluster, topic, configs={"message.timestamp.type": "LogAppendTime"})
    producer = confluent_kafka.Producer({"bootstrap.servers": cluster.bootstrap})
    before, told = now_ms(), []
    producer.produce(topic, "old", timestamp=1000, on_delivery=lambda _, m: told.append(m))
    assert producer.flush(30) == 0
    [(kind, timestamp)] = [message.timestamp() for message in told]
    assert kind == confluent_kafka.TIMESTAMP_LOG_APPEND_TIME
    assert before <= timestamp <= now_ms()
    read = run("kcat", "-b", cluster.bootstrap, "-Ct", topic, "-c", 1, "-f", "%T").checked()
    assert int(read) == timestamp


def test_offsets_are_found_by_time_inside_compressed_batches(cluster, topic):
    new_partition(cluster, topic, configs={"retention.ms": -1})
    settings = {"bootstrap.servers": cluster.bootstrap, "compression.type": "zstd"}
    producer = confluent_kafka.Producer(settings)
    for timestamp in (1000, 3000, 2000, 9000, 4000):
        producer.produce(topic, WORDY[0], timestamp=timestamp)
    assert producer.flush(30) == 0
    for when, offset in {1000: 0, 2000: 1, 3500: 3, "max-timestamp": 3, "latest": 5}.items():
        found = cluster.tool("get-offsets", "--topic", topic, "--time", when).checked()
        assert found.strip() == f"{topic}:0:{offset}"


def test_writes_without_acks_arrive(cluster, topic):
    partition = new_partition(cluster, topic)
    run("kcat", "-b", cluster.bootstrap, "-Pt", topic, "-X", "acks=0", stdin="a\nb\n").checked()
    wait_for("the messages", lambda: partition.values() == [b"a", b"b"])


@contextlib.contextmanager
def quickly():
    """Well short of the minute for which clients retry."""
    start = time.monotonic()
    yield
    assert time.monotonic() - start < 10


def test_java_transaction_fails_at_once(cluster, topic):
    with quickly(), pytest.raises(KafkaError, match="no transactions"):
        cluster.admin("transact", topic=topic, steps=[["commit", "any"]])


def test_librdkafka_transaction_fails_at_once(cluster, topic):
    settings = {"bootstrap.servers": cluster.bootstrap, "transactional.id": topic}
    with quickly(), pytest.raises(confluent_kafka.KafkaException, match="no transactions"):
        confluent_kafka.Producer(settings).init_transactions(20)


@pytest.mark.parametrize(
    ("command", "flags", "mention"),
    [
        ("console-consumer", ["--command-property", "group.protocol=consumer"], "group.protocol"),
        ("console-share-consumer", [], "share"),
    ],
    ids=["consumer", "share"],
)
def test_java_newer_group_fails_at_once(cluster, agent, topic, command, flags, mention):
    new_partition(cluster, topic)
    logged = len(agent.log_file.read_text())
    # The share consumer throws only once its poll is over. The tools log what ended them.
    cluster.tool(command, "--topic", topic, "--group", topic, "--timeout-ms", 2000, *flags)
    log = agent.log_file.read_text()[logged:].splitlines()
    assert [line for line in log if "UnsupportedVersionException" in line and mention in line]


def test_librdkafka_finds_the_newer_groups_unsupported(cluster, agent, topic, capfd):
    """It says so only in its debug log, and keeps looking for a broker that has them."""
    settings = {"bootstrap.servers": cluster.bootstrap, "group.id": topic, "debug": "cgrp"}
    for make, api, more in (
        (confluent_kafka.Consumer, "Consumer", {"group.protocol": "consumer"}),
        (confluent_kafka.ShareConsumer, "Share", {}),
    ):
        complaint = f"{api}GroupHeartbeatRequest not supported by broker"
        with quickly(), make(settings | more) as consumer:
            consumer.subscribe([topic])
            wait_for(complaint, lambda text=complaint: text in capfd.readouterr().err)
