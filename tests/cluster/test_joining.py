"""What a node says while it cannot join, and that it joins once it can."""

import pytest

from tests.cluster.harness.credentials import Login
from tests.cluster.harness.node import Kind
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.security import STANDARD_AUTHORIZER, sasl_ssl
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

AUTO_JOIN = {"controller.quorum.auto.join.enable": "true"}


def reports(node):
    return [line for line in node.log().splitlines() if "Waiting " in line]


def await_report(node, *mentions):
    def said():
        node.check_alive()
        return any(all(part in line for part in mentions) for line in reports(node))

    wait_for(f"{node.name} to mention {mentions}", said)


def test_one_line_has_each_peers_error_and_a_healthy_node_is_quiet(make_quorum):
    cluster, foreign = make_quorum(3), make_quorum(3)
    first, second, third = cluster.controllers
    own_data = second.data
    second.configure({"log.dirs": foreign.controllers[1].data})
    first.start()
    second.start()
    await_report(
        first,
        "2 of the 3 voters",
        f"Node 2 at {second.address}: it belongs to another cluster",
        f"Node 3 at {third.address}: the connection was refused",
    )
    second.kill()
    second.configure({"log.dirs": own_data})
    cluster.start()

    def tick():
        """The other cluster's lone node serves as the clock."""
        goal = len(reports(clock)) + 1
        wait_for("more reports", lambda: len(reports(clock)) >= goal)

    clock = foreign.controllers[0]
    clock.start()
    tick()
    before = [len(reports(node)) for node in cluster.controllers]
    tick()
    assert [len(reports(node)) for node in cluster.controllers] == before


def test_both_ends_explain_a_wrong_password_and_a_missing_super_user(make_quorum, authority):
    cluster = make_quorum(3, security=sasl_ssl(authority, "SCRAM-SHA-256"))
    first, second, third = cluster.controllers
    cluster.start([first, second])
    key = "listener.name.controller.scram-sha-256.sasl.jaas.config"

    third.configure({key: Login("SCRAM-SHA-256", "node", "bad-secret").jaas()})
    third.start()
    await_report(third, 'the login as "node" by SCRAM-SHA-256 failed')
    assert cluster.leader().log().count('"User:node" gave the wrong password') in (1, 2)

    third.kill()
    third.configure({key: cluster.security.stranger.login.jaas()})
    third.start()
    await_report(third, "super.users")
    assert 'ClusterAction on Cluster "kafka-cluster" to "User:stranger"' in cluster.leader().log()


@pytest.mark.parametrize("leader_kind", Kind)
def test_auto_join_tells_that_the_leader_cannot_reach_it(make_cluster, leader_kind):
    cluster = make_cluster([leader_kind, Kind.KEELSON], voters="standalone", settings=AUTO_JOIN)
    leader, joining = cluster.controllers
    joining.configure({"advertised.listeners": f"CONTROLLER://127.0.0.1:{free_ports(1)[0]}"})
    cluster.start()
    await_report(joining, "to make this node a voter: it answers REQUEST_TIMED_OUT, ")
    assert list(cluster.voters()) == [leader.id]


def test_auto_join_tells_of_the_right_that_it_lacks(make_quorum):
    open_to_all = {
        "authorizer.class.name": STANDARD_AUTHORIZER,
        "allow.everyone.if.no.acl.found": "true",
    }
    cluster = make_quorum(2, voters="standalone", settings=AUTO_JOIN | open_to_all)
    leader, joining = cluster.controllers
    cluster.start([leader])
    rights = ("--operation", "ClusterAction", "--operation", "Describe")
    cluster.tool("acls", "--add", "--cluster", "--allow-principal", "User:*", *rights).checked()
    joining.start()
    await_report(joining, "to make this node a voter: it denies us Alter")


def test_a_quorum_that_starts_before_its_names_resolve_forms_once_they_do(make_quorum, tmp_path):
    cluster = make_quorum(2)
    first, second = cluster.controllers
    # What the hosts file lacks would be asked of DNS, but this label is too long for a query.
    late = "x" * 64 + ".test"
    hosts = tmp_path / "hosts"
    hosts.write_text("127.0.0.1 first.test\n")
    # The wrapper unlocks a mutex of its own that it never locked.
    (tmp_path / "suppressions").write_text("mutex:libnss_wrapper.so\n")
    voters = f"1@first.test:{first.port},2@{late}:{second.port}"
    for node, name in ((first, "first.test"), (second, late)):
        listeners = f"CONTROLLER://{name}:{node.port}"
        node.configure({"controller.quorum.voters": voters, "listeners": listeners})
        node.environment = {
            "LD_PRELOAD": "libnss_wrapper.so",
            "NSS_WRAPPER_HOSTS": str(hosts),
            "NSS_WRAPPER_DISABLE_DEEPBIND": "1",
            "ASAN_OPTIONS": "verify_asan_link_order=0",
            "TSAN_OPTIONS": f"halt_on_error=1:suppressions={tmp_path}/suppressions",
        }
        node.start()
    await_report(first, "Node 2", f'"{late}" does not resolve')
    await_report(second, "to listen", f'"{late}" does not resolve')
    assert second.stop() == 0
    second.start()

    (tmp_path / "next").write_text(f"127.0.0.1 first.test\n127.0.0.1 {late}\n")
    (tmp_path / "next").replace(hosts)
    cluster.write("by name")
