"""What becomes of a partition's files."""

import json
import shutil

import pytest

from tests.cluster.harness.batches import Record, now_ms
from tests.cluster.harness.errors import OFFSET_OUT_OF_RANGE
from tests.cluster.harness.node import Kind, random_uuid
from tests.cluster.harness.partition import EARLIEST, LATEST, Partition, new_partition
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.reassignments import reassign, wait_for_replicas
from tests.cluster.harness.state import offset_of
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

KILOBYTE = bytes(1000)
TEN_A_SEGMENT = {"internal.segment.bytes": 11_000}
COMPACTED = TEN_A_SEGMENT | {"cleanup.policy": "compact", "min.cleanable.dirty.ratio": 0}


def wait_for_first_segment(partition, offset):
    def starts():
        return {offset_of(partition.segments(node)[0]) for node in partition.cluster.brokers}

    wait_for(f"each replica's files to start at {offset}", lambda: starts() == {offset})


def test_retention_by_size_keeps_the_newest(cluster, topic):
    partition = new_partition(cluster, topic, configs=TEN_A_SEGMENT | {"retention.bytes": 20_000})
    partition.write(*[KILOBYTE] * 55)
    wait_for_first_segment(partition, 30)
    assert [record.offset for record in partition.records()] == list(range(30, 55))
    assert partition.fetch(29)["error_code"] == OFFSET_OUT_OF_RANGE


def test_retention_by_time_follows_its_setting(cluster, topic):
    partition = new_partition(cluster, topic, configs=TEN_A_SEGMENT)
    partition.write(*[Record(KILOBYTE, timestamp=now_ms() - 7_200_000)] * 20, *[KILOBYTE] * 5)
    assert len(partition.records()) == 25
    for retention, start in ((3_600_000, 20), (1, 25)):
        cluster.admin("set_config", topic=topic, key="retention.ms", value=str(retention))
        wait_for_first_segment(partition, start)
        assert [partition.list_offset(at)["offset"] for at in (EARLIEST, LATEST)] == [start, 25]


def test_compaction_keeps_the_last_of_each_key_in_files_that_kafka_accepts(cluster, agent, topic):
    partition = new_partition(cluster, topic, configs=COMPACTED)
    partition.write(*(Record(KILOBYTE, b"%d" % (number % 15)) for number in range(50)))
    partition.write(Record(None, b"14"), *(Record(KILOBYTE, b"z%d" % n) for n in range(20)))
    survivors = [offset for offset in range(35, 71) if offset != 44]

    def compacted():
        return [record.offset for record in partition.records()] == survivors

    for replicas in (cluster.brokers, cluster.brokers[::-1]):  # Followers compact too.
        partition.move(replicas)
        wait_for("compaction", compacted)
    assert partition.records()[survivors.index(50)].value is None
    assert verified_by_kafka(agent, partition, partition.leader()) == survivors


def test_a_topic_is_compacted_though_the_last_of_its_name_could_not_be(cluster, topic):
    node = cluster.brokers[0]
    records = [Record(KILOBYTE, b"key")] * 15
    damaged = new_partition(cluster, topic, [node], COMPACTED)
    damaged.write(Record(b"sound", b"key"))
    with damaged.segments(node)[0].open("r+b") as segment:
        segment.seek(segment.read().index(b"sound"))
        segment.write(b"wrong")
    damaged.write(*records)
    wait_for("the complaint", lambda: f"{topic}-0 will not be compacted" in node.log())
    cluster.admin("delete_topic", topic=topic)
    wait_for("the folder to go", lambda: not damaged.folder(node).exists())

    fresh = new_partition(cluster, topic, [node], COMPACTED)
    fresh.write(*records)
    wait_for("compaction", lambda: len(fresh.records()) < len(records))


def verified_by_kafka(agent, partition, node):
    """The offsets that Kafka's tool reads, if it finds no fault in the segments and indexes."""

    def dump(pattern, *flags):
        files = ",".join(map(str, sorted(partition.folder(node).glob(pattern))))
        output = agent.tool("dump-log", "--files", files, *flags)
        # Gaps are what compaction leaves.
        gaps = ("Non-consecutive offsets", "is followed by")
        assert [
            line for line in output.stderr.splitlines() if not any(g in line for g in gaps)
        ] == []
        assert "isvalid: false" not in output.stdout and "invalid bytes" not in output.stdout
        return output.checked()

    assert "position: " in dump("*.index")
    assert "timestamp: " in dump("*.timeindex")
    dump("*index", "--index-sanity-check")
    lines = dump("*.log", "--deep-iteration").splitlines()
    return [int(line.split()[2]) for line in lines if line.startswith("| offset: ")]


def test_kafka_accepts_the_files_of_a_stopped_broker(make_cluster, agent, topic):
    cluster = make_cluster([Kind.KEELSON], combined=True)
    cluster.start()
    [node] = cluster.nodes
    partition = new_partition(cluster, topic, configs={"internal.segment.bytes": 100_000})
    flags = ["--num-records", 500, "--record-size", 1000, "--throughput", -1]
    flags += ["--command-property", "compression.type=lz4"]
    cluster.tool("producer-perf-test", "--topic", topic, *flags).checked()
    assert node.stop() == 0
    assert len(partition.segments(node)) > 2
    assert verified_by_kafka(agent, partition, node) == list(range(500))
    snapshot = max(partition.folder(node).glob("*.snapshot"))
    assert "lastSequence: 499" in agent.tool("dump-log", "--files", snapshot).checked()


def test_deleted_records_stay_deleted_under_a_new_leader(trio, topic):
    partition = new_partition(trio, topic, configs=TEN_A_SEGMENT)
    partition.write(*[KILOBYTE] * 30)
    file = trio.folder / "offsets.json"
    file.write_text(json.dumps({"partitions": [{"topic": topic, "partition": 0, "offset": 25}]}))
    assert "low_watermark: 25" in trio.tool("delete-records", "--offset-json-file", file).checked()
    partition.leader().kill()
    assert [record.offset for record in partition.records()] == list(range(25, 30))
    trio.start()
    partition.move(trio.nodes)
    assert partition.list_offset(EARLIEST)["offset"] == 25
    wait_for_first_segment(partition, 20)


def test_reassignment_copies_what_is_left_and_clears_the_old_disk(cluster, topic):
    source, _, target = cluster.brokers
    partition = new_partition(cluster, topic, [source], TEN_A_SEGMENT)
    partition.write(*[KILOBYTE] * 30)
    partition.delete_before(15)
    before = partition.records()
    reassign(cluster, {topic: [target.id]}, "--execute")
    wait_for_replicas(cluster, topic, [target.id])
    assert partition.records() == before
    assert "is completed" in reassign(cluster, {topic: [target.id]}, "--verify")
    wait_for("the old replica to go", lambda: not list(source.data.glob(f"{topic}*")))


def test_deleted_topic_leaves_every_disk(cluster, topic):
    def folders():
        return [path for node in cluster.brokers for path in node.data.glob(f"{topic}*")]

    new_partition(cluster, topic).write(KILOBYTE)
    assert len(folders()) == 3
    cluster.admin("delete_topic", topic=topic)
    wait_for("the folders to go", lambda: not folders())


def test_partitions_are_spread_over_log_dirs_and_found_again(make_cluster, topic):
    cluster = make_cluster([Kind.KEELSON], combined=True)
    [node] = cluster.nodes
    disks = [cluster.folder / name for name in ("left", "right")]
    node.configure({"log.dirs": ",".join(map(str, disks)), "metadata.log.dir": node.data})
    keelson(
        "storage", "format", "-t", cluster.id, "-c", node.config, "--ignore-formatted"
    ).checked()
    cluster.start()
    cluster.admin("create_topic", topic=topic, partitions=4)
    partitions = [Partition(cluster, topic, index) for index in range(4)]
    for partition in partitions:
        partition.write(*[KILOBYTE] * partition.index)
    node.kill()
    node.configure({"log.dirs": ",".join(map(str, disks[::-1]))})
    cluster.start()

    assert [len(partition.values()) for partition in partitions] == [0, 1, 2, 3]
    on_disk = {
        str(disk): {log.parent.name: log.stat().st_size for log in disk.glob(f"{topic}-*/*.log")}
        for disk in disks
    }
    assert [len(logs) for logs in on_disk.values()] == [2, 2]
    [broker] = json.loads(cluster.tool("log-dirs", "--describe").checked().splitlines()[-1])[
        "brokers"
    ]
    assert on_disk == {
        each["logDir"]: {p["partition"]: p["size"] for p in each["partitions"]}
        for each in broker["logDirs"]
    }


def test_log_that_the_metadata_never_had_is_kept_as_a_stray(trio, topic):
    node = trio.nodes[0]
    partition = new_partition(trio, topic, [node])
    partition.write(b"precious")
    node.stop()
    unknown = Partition(trio, "unknown").folder(node)
    shutil.copytree(partition.folder(node), unknown)
    (unknown / "partition.metadata").write_text(f"version: 0\ntopic_id: {random_uuid()}")
    trio.start()
    [kept] = node.data.glob("unknown-0.*-stray/*.log")
    assert kept.read_bytes() == partition.bytes_on(node)
