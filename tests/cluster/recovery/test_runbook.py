"""Each disaster of docs/recovery.md, under brokers that hold messages."""

import shutil

import pytest

from tests.cluster.harness.cluster import SMALL_BROKER, Voters, addresses
from tests.cluster.harness.endpoint import BROKERS
from tests.cluster.harness.node import Kind
from tests.cluster.harness.partition import call, new_partition
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.waiting import wait_for
from tests.cluster.recovery.steps import add_others, back_up, destroy, follow, rebuild
from tests.cluster.tools.advice import status

pytestmark = pytest.mark.keelson_only

MESSAGES = [b"%d" % number for number in range(50)]
SHORT_SESSIONS = {"broker.session.timeout.ms": 4000}


@pytest.fixture
def make_site(make_cluster):
    def make(
        voters=Voters.INITIAL_CONTROLLERS, controllers=Kind.KEELSON, brokers=(Kind.KAFKA,) * 2
    ):
        cluster = make_cluster([controllers] * 3, voters=voters, settings=SHORT_SESSIONS)
        for kind in brokers:
            cluster.add_broker(SMALL_BROKER, kind)
        cluster.start()
        orders = new_partition(cluster, "orders")
        orders.wait_for_isr(cluster.brokers)
        orders.write(*MESSAGES)
        return cluster, orders

    return make


def check_recovered(cluster, orders, messages=MESSAGES):
    controller = cluster.controllers[0].address
    cluster.start()
    wait_for("health", lambda: keelson("status", "--bootstrap-controller", controller).status == 0)
    follow("5. Restart the brokers that need it", CONTROLLER=controller)
    assert cluster.voters() == {node.id: node.directory_id() for node in cluster.controllers}

    fresh = new_partition(cluster, "fresh")
    fresh.wait_for_isr(cluster.brokers)
    fresh.write(b"new")
    orders.write(b"after")
    assert (fresh.values(), orders.values()) == ([b"new"], [*messages, b"after"])
    assert all(b"after" in orders.bytes_on(broker) for broker in cluster.brokers)


def new_producer_id(broker):
    def ask():
        answer = call(broker, "InitProducerId", {"transactional_id": None}, 4)
        return answer if answer["error_code"] == 0 else None

    return wait_for("a producer id", ask)["producer_id"]


@pytest.mark.parametrize("voters", [Voters.STATIC, Voters.INITIAL_CONTROLLERS])
def test_two_of_three_are_destroyed(make_site, voters):
    cluster, orders = make_site(voters)
    survivor, *lost = cluster.controllers
    destroy(*lost)
    survivor.stop()
    printed = rebuild(survivor, survivor.data, *(node.data for node in cluster.brokers))
    assert ("remove controller.quorum.voters" in printed) == (voters == Voters.STATIC)
    add_others(cluster, survivor)
    check_recovered(cluster, orders)


def test_all_are_destroyed_and_a_broker_has_the_log(make_site):
    cluster, orders = make_site(brokers=(Kind.KAFKA, Kind.KEELSON))
    destroy(*cluster.controllers)
    rebuild(cluster.controllers[1], cluster.brokers[0].data)
    add_others(cluster, cluster.controllers[1])
    check_recovered(cluster, orders)


def test_all_are_destroyed_and_the_backup_is_stale(make_site):
    cluster, orders = make_site()
    backup = back_up(cluster)
    restarted, steady = cluster.brokers
    restarted.stop()
    cluster.start()
    orders.wait_for_isr(cluster.brokers)
    assert orders.leader() is steady
    orders.write(b"later")
    epoch, producer_id = orders.state()["leader_epoch"], new_producer_id(restarted)

    destroy(*cluster.controllers)
    first = cluster.controllers[0]
    rebuild(first, backup, flags="--accept-data-loss")
    wait_for("both brokers to fetch", lambda: len(cluster.quorum()["observers"]) == 2)
    assert keelson("status", "--bootstrap-controller", first.address).status == 1
    add_others(cluster, first)
    wait_for("the advice", lambda: f"Broker {restarted.id} runs in epoch" in first.log())
    assert f"Broker {steady.id} runs in epoch" not in first.log()
    told = f"These brokers run, but are fenced: {restarted.id}."
    wait_for("its fencing", lambda: told in status(cluster).stdout)
    restarted.kill()
    check_recovered(cluster, orders, [*MESSAGES, b"later"])
    assert orders.state()["leader_epoch"] > epoch + 1000
    assert new_producer_id(restarted) > producer_id + 1_000_000


@pytest.mark.parametrize("kind", Kind)
def test_every_port_changes(make_site, kind):
    cluster, orders = make_site(controllers=kind, brokers=(Kind.KAFKA,))
    for node in cluster.controllers:
        node.kill()
    for node in cluster.controllers:
        node.move()
    for node in cluster.nodes:
        node.configure({"controller.quorum.bootstrap.servers": addresses(cluster.controllers)})
    voters = ",".join(f"{node.id}@{node.address}" for node in cluster.controllers)
    for node in cluster.controllers:
        follow("New addresses", node, VOTERS=voters)
    cluster.brokers[0].kill()
    check_recovered(cluster, orders)


def test_old_leader_with_an_uncommitted_tail_rejoins_at_new_addresses(make_quorum):
    cluster = make_quorum(3, voters=Voters.INITIAL_CONTROLLERS)
    cluster.start()
    leader, followers = cluster.leader(), cluster.followers()
    for node in followers:
        node.kill()
    assert not leader.commits("never committed", timeout=0.3)
    leader.kill()
    for node in cluster.controllers:
        node.move()
    voters = ",".join(f"{node.id}@{node.address}" for node in cluster.controllers)
    for node in followers:
        follow("New addresses", node, VOTERS=voters)
    cluster.write("without it")
    follow("New addresses", leader, VOTERS=voters)
    cluster.wait_until_caught_up()
    leader.check_alive()


def test_java_controllers_start_on_what_was_rebuilt_from_theirs(make_site):
    cluster, orders = make_site(Voters.STATIC, Kind.KAFKA)
    backup = back_up(cluster)
    assert (
        keelson("metadata-shell", "-s", backup, "ls", "/image/topics/byName").checked()
        == "orders\n"
    )
    cluster.wait_until_caught_up()
    survivor, *lost = cluster.controllers
    destroy(*lost)
    survivor.kill()
    printed = rebuild(survivor, backup, survivor.data)
    assert f"The best source is {survivor.data}" in printed
    add_others(cluster, survivor)
    check_recovered(cluster, orders)


@pytest.mark.parametrize("voters", [Voters.STATIC, Voters.INITIAL_CONTROLLERS])
def test_old_controller_that_comes_back_follows_the_new_quorum(make_site, voters):
    cluster, orders = make_site(voters, brokers=(Kind.KEELSON,))
    returning = cluster.leader()
    first, second = cluster.followers()
    returning.kill()
    destroy(first, second)
    rebuild(first, cluster.brokers[0].data)
    epoch = cluster.quorum()["leader_epoch"]
    cluster.start([returning])
    assert (list(cluster.voters()), cluster.quorum()["leader_epoch"]) == ([first.id], epoch)
    returning.stop()
    add_others(cluster, first)
    check_recovered(cluster, orders)


def test_brokers_lose_nothing_to_controllers_that_were_formatted_again(make_site):
    cluster, orders = make_site(Voters.STATIC, brokers=(Kind.KAFKA, Kind.KEELSON))
    # A log that the new one does not outgrow while the test runs.
    for number in range(200):
        cluster.write(str(number))
    backup = back_up(cluster)
    old_epoch, old_followers = cluster.quorum()["leader_epoch"], cluster.followers()
    destroy(*cluster.controllers)
    for node in cluster.controllers:
        keelson("storage", "format", "-t", cluster.id, "-c", node.config).checked()

    def refusals():
        return [
            f"Node {node.id} holds metadata" in cluster.leader().log() for node in cluster.brokers
        ]

    def reach(epoch, controllers):
        cluster.start(controllers)
        while cluster.quorum()["leader_epoch"] < epoch:
            cluster.leader().stop()
            cluster.start(controllers)
        cluster.start(cluster.controllers)
        wait_for("both brokers to be refused", lambda: all(refusals()))

    # Brokers ignore a leader until it has reached their epoch. Kafka's must then not learn that
    # the epoch has had two, or it would halt.
    for broker in cluster.brokers:
        broker.pause()  # Or the controllers might meet one first, and elect nobody.
    cluster.start(old_followers)
    for broker in cluster.brokers:
        broker.resume()
    reach(old_epoch, old_followers)
    reach(cluster.quorum()["leader_epoch"] + 1, cluster.controllers)
    assert "keelson recover inspect" in cluster.leader().log()
    assert cluster.leader().members(BROKERS) == []
    assert all(MESSAGES[-1] in orders.bytes_on(broker) for broker in cluster.brokers)
    assert orders.values() == MESSAGES
    copy = ("backup", "--bootstrap-controller", cluster.leader().address, "--output")
    assert "must have lost metadata" in keelson(*copy, backup).stderr
    keelson(*copy, empty := backup.with_name("empty")).checked()
    assert keelson("recover", "inspect", empty, backup).checked().endswith(f"is {backup}\n")

    for node in cluster.controllers:
        node.stop()
    first, _, third = cluster.controllers
    mixed = keelson(
        "recover",
        "rebuild",
        "-c",
        first.config,
        "--from",
        first.data,
        "--from",
        cluster.brokers[0].data,
    )
    assert mixed.status == 1 and "has never held its topics" in mixed.stderr
    shutil.rmtree(third.data)
    rebuild(first, *(node.data for node in cluster.brokers))
    add_others(cluster, first)
    check_recovered(cluster, orders)
