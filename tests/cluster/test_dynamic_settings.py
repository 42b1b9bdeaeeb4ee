"""A node's dynamic settings take effect, or are refused."""

import shutil

import pytest

from tests.cluster.harness.batches import batch
from tests.cluster.harness.certificates import LOOPBACK, Authority, Format
from tests.cluster.harness.credentials import Credentials, tls
from tests.cluster.harness.dynamic_settings import CLUSTER, ENV_PROVIDER, NODE, alter, refusal
from tests.cluster.harness.node import Kind
from tests.cluster.harness.partition import new_partition
from tests.cluster.harness.security import mutual_tls
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only


def on(listener, settings):
    return {f"listener.name.{listener}.{key}": value for key, value in settings.items()}


def serial(endpoint):
    with endpoint.connect() as connection:
        return connection.socket.getpeercert()["serialNumber"]


def new_key(authority, name, **terms):
    return authority.issue(name, "/O=Tests/CN=node", **terms).key_store(Format.PEM)


def test_a_quorum_moves_to_a_new_authority_and_restarts_without_its_old_stores(
    make_quorum, authority, tmp_path
):
    cluster = make_quorum(3, security=mutual_tls(authority, Format.PEM))
    cluster.start()
    successor = Authority(tmp_path / "successor")
    both = tmp_path / "both.crt"
    both.write_text(authority.root.read_text() + successor.root.read_text())
    admin = tls(successor, successor.issue("admin"))
    admin.load_verify_locations(authority.root)

    def change(settings, has_changed):
        for node in cluster.controllers:
            alter(cluster.leader(), node.id, on("controller", settings))
        for node in cluster.controllers:
            wait_for("the change", lambda node=node: has_changed(node))

    def admits(credentials, node):
        before, node.credentials = node.credentials, credentials
        answers, node.credentials = node.answers(), before
        return answers

    change({"ssl.truststore.location": both}, lambda node: admits(Credentials(admin), node))
    for node in cluster.controllers:
        node.credentials = Credentials(admin)
    old_serial = serial(cluster.leader())
    change(new_key(successor, "node"), lambda node: serial(node) != old_serial)
    old_admin = tls(successor, authority.issue("old", "/O=Tests/CN=admin"))
    change(successor.trust_store(Format.PEM), lambda n: not admits(Credentials(old_admin), n))

    for keeps_old_stores in (True, False):
        for node in cluster.controllers:
            node.kill()
        if not keeps_old_stores:
            shutil.rmtree(authority.folder)
        cluster.start()
        cluster.write("under the new authority")


def test_a_store_that_would_lock_a_node_out_is_refused(make_quorum, authority, tmp_path):
    cluster = make_quorum(1, security=mutual_tls(authority, Format.PEM), combined=True)
    cluster.start()
    [node], stranger = cluster.controllers, Authority(tmp_path / "stranger")
    cases = [
        ({"ssl.keystore.location": tmp_path / "absent"}, "cannot read"),
        (new_key(authority, "expired", days=-1), "expired on"),
        (authority.issue("renamed").key_store(Format.PEM), "ssl.allow.dn.changes"),
        (new_key(authority, "fewer", hosts="IP:127.0.0.1"), "ssl.allow.san.changes"),
        (new_key(stranger, "untrusted"), "trust store"),
        (new_key(stranger, "abrupt") | stranger.trust_store(Format.PEM), "trust both authorities"),
    ]
    for endpoint, listener in ((node, "controller"), (node.broker, "ssl")):
        for settings, cause in cases:
            assert cause in refusal(endpoint, node.id, on(listener, settings))
        before = serial(endpoint)
        alter(endpoint, node.id, on(listener, new_key(authority, f"next-{listener}")))
        wait_for("the new key", lambda e=endpoint, before=before: serial(e) != before)

    node.kill()
    node.configure({"ssl.allow.dn.changes": "true", "ssl.allow.san.changes": "true"})
    cluster.start()
    for settings, _ in cases[2:4]:
        alter(node.broker, node.id, on("ssl", settings))


def test_a_follower_keeps_its_stores_if_the_leader_could_not_check_the_new_ones(
    make_quorum, authority
):
    cluster = make_quorum(2, security=mutual_tls(authority, Format.PEM))
    cluster.start()
    [follower] = cluster.followers()
    before = serial(follower)
    renamed = authority.issue("renamed").key_store(Format.PEM)
    alter(cluster.leader(), follower.id, on("controller", renamed))
    wait_for("a warning", lambda: "keeps its old certificates" in follower.log())
    follower.kill()
    cluster.start()
    assert serial(follower) == before


def test_a_node_takes_up_two_changes_of_its_stores_that_it_sees_as_one(
    make_quorum, authority, tmp_path
):
    cluster = make_quorum(2, security=mutual_tls(authority, Format.PEM))
    cluster.start()
    leader, [follower] = cluster.leader(), cluster.followers()
    successor = Authority(tmp_path / "successor")
    both = tmp_path / "both.crt"
    both.write_text(authority.root.read_text() + successor.root.read_text())
    trust = {"ssl.truststore.location": both}
    follower.credentials.tls.load_verify_locations(successor.root)
    before = serial(follower)
    alter(leader, leader.id, on("controller", trust))
    alter(leader, follower.id, on("controller", trust | new_key(successor, "node")))
    wait_for("the new key", lambda: serial(follower) != before)


def test_deleting_a_store_goes_back_to_the_files_though_that_has_fewer_names(
    make_quorum, authority
):
    cluster = make_quorum(2, security=mutual_tls(authority, Format.PEM))
    cluster.start()
    wider = on("controller", new_key(authority, "wider", hosts=f"{LOOPBACK},DNS:more"))
    for node in cluster.controllers:
        of_file = serial(node)
        alter(cluster.leader(), node.id, wider)
        wait_for("the new key", lambda node=node, of_file=of_file: serial(node) != of_file)
        alter(cluster.leader(), node.id, dict.fromkeys(wider))
        wait_for("the file's key", lambda node=node, of_file=of_file: serial(node) == of_file)


def test_a_deletion_that_would_cut_a_node_off_is_refused(make_quorum, authority, tmp_path):
    cluster = make_quorum(1, security=mutual_tls(authority, Format.PEM))
    cluster.start()
    [node], successor = cluster.controllers, Authority(tmp_path / "successor")
    both = tmp_path / "both.crt"
    both.write_text(authority.root.read_text() + successor.root.read_text())
    node.credentials.tls.load_verify_locations(successor.root)
    trust = on("controller", {"ssl.truststore.location": both})
    key = on("controller", new_key(successor, "node"))
    of_file = serial(node)
    alter(node, node.id, trust)
    alter(node, node.id, key)
    wait_for("the new key", lambda: serial(node) != of_file)

    assert "trust store" in refusal(node, node.id, dict.fromkeys(trust))
    assert "trust both authorities" in refusal(node, node.id, dict.fromkeys(trust | key))
    nothing = {"resource_type": NODE, "resource_name": str(node.id), "configs": []}
    [outcome] = node.ask("AlterConfigs", {"resources": [nothing]})["responses"]
    assert "trust both authorities" in outcome["error_message"]

    alter(node, node.id, dict.fromkeys(key))
    alter(node, node.id, dict.fromkeys(trust))
    wait_for("the file's key", lambda: serial(node) == of_file)


def test_no_message_about_a_store_shows_what_a_variable_stands_for(make_quorum, authority):
    cluster = make_quorum(2, security=mutual_tls(authority, Format.PEM), settings=ENV_PROVIDER)
    store = new_key(authority, "next")["ssl.keystore.location"]
    for node in cluster.controllers:
        node.environment |= {"MYPW": "hunter2", "ODD": "hunter2 #3", "STORE": str(store)}
    cluster.start()
    leader, [follower] = cluster.leader(), cluster.followers()
    for name, variable in [
        ("ssl.keystore.location", "MYPW"),
        ("ssl.truststore.location", "ODD"),
        ("ssl.keystore.type", "MYPW"),
    ]:
        slip = on("controller", {name: f"${{env:{variable}}}"})
        reason = refusal(leader, leader.id, slip)
        assert name in reason and "hunter2" not in reason.lower()
        alter(leader, follower.id, slip)
        wait_for("a warning", lambda name=name: f"{name}: " in follower.log())
        alter(leader, follower.id, dict.fromkeys(slip))
    assert "hunter2" not in (leader.log() + follower.log()).lower()

    before = serial(leader)
    alter(leader, leader.id, on("controller", {"ssl.keystore.location": "${env:STORE}"}))
    wait_for("the new key", lambda: serial(leader) != before)


def test_a_setting_that_would_have_no_effect_is_refused(make_quorum):
    cluster = make_quorum(2)
    broker = cluster.add_broker(kind=Kind.KEELSON)
    cluster.start()
    leader, [follower] = cluster.leader(), cluster.followers()
    wait_for("the registrations", lambda: len(leader.members(2)) == 2)

    for_no_node = {
        "delete.topic.enable": "false",
        "ssl.keystore.location": "/a",
        "max.connections": 0,
        "max.connection.creation.rate": -1,
        "max.connections.per.ip.overrides": "a host",
        "log.segment.bytes": 1,
        "compression.type": "zip",
    }
    for_one_node = {
        "listeners": "A://:1",
        "ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.controller.ssl.keystore.location": "/a",
        "listener.name.controller.plain.sasl.jaas.config": "a",
    }
    for_kafka = {
        "leader.replication.throttled.rate": 1000,
        "log.cleaner.io.max.bytes.per.second": 1000,
        "listener.name.other.max.connections": 5,
        "config.providers": "file",
    }
    for through, target in ((leader, leader.id), (leader, follower.id), (broker, broker.id)):
        for name, value in (for_no_node | for_one_node | for_kafka).items():
            assert refusal(through, target, {name: value}).startswith("42: "), name
        alter(through, target, {"num.io.threads": 4, "log.retention.ms": 1000})
    for through in (leader, broker):
        for name, value in (for_no_node | for_one_node | {"max.connections.per.ip": 0}).items():
            assert refusal(through, CLUSTER, {name: value}).startswith("42: "), name
        alter(through, CLUSTER, for_kafka)

    # To the controller, any broker may be Kafka's.
    alter(leader, broker.id, for_one_node)
    wait_for("a warning", lambda: "ssl.client.auth" in broker.log())


def test_producers_expire_by_the_clusters_default(make_quorum, topic):
    cluster = make_quorum(1, combined=True, settings={"log.retention.check.interval.ms": 50})
    cluster.start()
    partition, records = new_partition(cluster, topic), batch(b"once", producer=(7, 0, 0))
    assert [partition.produce(records)["base_offset"] for _ in range(2)] == [0, 0]
    alter(cluster.leader(), CLUSTER, {"producer.id.expiration.ms": 1})
    wait_for("a retry to pass for new", lambda: partition.produce(records)["base_offset"] > 0)
