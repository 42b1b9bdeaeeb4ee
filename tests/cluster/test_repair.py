"""A controller whose files are damaged fetches them again, and does not vote meanwhile."""

import random
import time

import pytest

from tests.cluster.harness.cluster import Voters
from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

SMALL_SNAPSHOTS = {"metadata.log.max.record.bytes.between.snapshots": 3000}


def flip(file, position, bits=0x10):
    """Returns the file's contents afterwards."""
    data = bytearray(file.read_bytes())
    data[position] ^= bits
    with file.open("r+b") as opened:
        opened.write(data)
    return data


def unambiguous_positions(file):
    """Leaves out a batch that has only zeros in its last sector: see docs/reliability.md."""
    data, start = file.read_bytes(), 0
    while start < len(data):
        end = start + 12 + int.from_bytes(data[start + 8 : start + 12])
        overhang = data[end - end % 512 : end]
        if file.suffix != ".log" or len(overhang) < 2 or any(overhang):
            yield from range(start, end)
        start = end


def evidence(node):
    return [file.read_bytes() for file in node.metadata_folder.glob("*.damaged-*")]


def is_repairing(node):
    return (node.metadata_folder / "keelson-repairing.checkpoint").exists()


def holds(node, marker):
    return any(marker.encode() in file.read_bytes() for file in node.segments() + node.snapshots())


def wait_until_whole(cluster, node):
    cluster.wait_until_caught_up()
    wait_for("the repair to end", lambda: not is_repairing(node))


@pytest.mark.parametrize("voters", [Voters.STATIC, Voters.INITIAL_CONTROLLERS])
def test_flipped_byte_is_repaired(make_quorum, voters, seed, pytestconfig):
    chance = random.Random(seed)
    cluster = make_quorum(3, voters=voters, settings=SMALL_SNAPSHOTS)
    cluster.start()
    for number in range(pytestconfig.getoption("faults")):
        for _ in range(5):
            cluster.write(f"<round {number}>")
        cluster.wait_until_caught_up()
        node = chance.choice(cluster.controllers)
        node.kill()
        files = chance.choice([node.segments(), node.snapshots()[-1:], node.snapshots()])
        file = chance.choice([f for f in files if f.stat().st_size] or node.snapshots())
        position = chance.choice(list(unambiguous_positions(file)))
        damaged = flip(file, position, chance.randrange(1, 256))
        node.start()
        wait_until_whole(cluster, node)
        assert damaged in evidence(node)
        assert all(holds(node, f"<round {earlier}>") for earlier in range(number + 1))


def test_damaged_voter_helps_no_stale_one_to_win(make_quorum):
    cluster = make_quorum(3)
    cluster.start()
    leader, (damaged, stale) = cluster.leader(), cluster.followers()
    stale.kill()
    cluster.write("precious")
    for node in (leader, damaged):
        node.kill()
    [segment] = damaged.segments()
    flip(segment, segment.read_bytes().index(b"precious"))

    damaged.start()
    stale.start()
    wait_for("both to answer", lambda: damaged.answers() and stale.answers())
    time.sleep(3)  # Several rounds of elections.
    assert not damaged.led_quorum()
    assert not stale.led_quorum()
    assert "still fetching" in keelson("storage", "verify", "-c", damaged.config).stdout

    cluster.start()
    wait_until_whole(cluster, damaged)
    assert all(holds(node, "precious") for node in cluster.controllers)


def test_leader_that_finds_damage_as_it_serves_passes_none_on(make_quorum):
    cluster = make_quorum(3, settings=SMALL_SNAPSHOTS)
    late = cluster.add_broker(kind=Kind.KEELSON)
    cluster.start(cluster.controllers)
    for number in range(60):
        leader = cluster.write(f"<write {number}>")
    wait_for("a snapshot", lambda: len(leader.snapshots()) > 1)
    for snapshot in leader.snapshots():
        flip(snapshot, -100)

    late.start()
    wait_for("the leader to notice", lambda: evidence(leader))
    wait_until_whole(cluster, leader)
    wait_for("the late node's copy", lambda: holds(late, "<write 0>"))
    assert not evidence(late)


def test_voters_that_are_all_damaged_stop_and_say_what_to_do(make_quorum):
    cluster = make_quorum(3)
    cluster.start()
    cluster.write("precious")
    cluster.wait_until_caught_up()
    for node in cluster.controllers:
        node.kill()
    for node in cluster.controllers:
        node.configure({"controller.quorum.fetch.timeout.ms": 100})
        damaged = flip(node.segments()[0], 70)
        node.start()
        assert node.wait() != 0
        assert "run `keelson recover inspect`" in node.log_tail(1)
        assert evidence(node) == [damaged]


def test_kafka_will_not_start_in_the_middle_of_a_repair(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3)
    cluster.start()
    cluster.write("precious")
    cluster.wait_until_caught_up()
    for node in cluster.controllers:
        node.kill()
    node = cluster.controllers[-1]
    flip(node.segments()[0], 70)
    node.start()
    wait_for("the repair to begin", node.answers)
    node.kill()

    node.become(Kind.KAFKA, [node.config])
    node.start()
    assert node.wait() != 0
    assert "keelson-repairing" in node.log()

    node.become(Kind.KEELSON, [node.config])
    node.log_file.unlink()  # Kafka reports its refusal as a fault.
    cluster.start()
    wait_until_whole(cluster, node)
    assert holds(node, "precious")


def test_kafka_leader_repairs_us_and_kafka_opens_the_result(make_cluster):
    cluster = make_cluster([Kind.KAFKA, Kind.KAFKA, Kind.KEELSON])
    node = cluster.controllers[2]
    cluster.start(cluster.controllers[:2])
    cluster.write("precious")
    cluster.start()
    node.kill()
    flip(node.segments()[0], 15, 0x01)  # The first batch's epoch, which no checksum covers.
    node.start()
    wait_for("the evidence", lambda: evidence(node))
    wait_until_whole(cluster, node)
    assert cluster.leader().kind == Kind.KAFKA

    assert node.stop() == 0
    node.become(Kind.KAFKA, [node.config])
    cluster.start()
    assert "precious" in cluster.agent.dump(node.segments())
