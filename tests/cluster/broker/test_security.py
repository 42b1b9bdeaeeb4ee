"""TLS, SASL and ACLs hold for clients, between brokers, and on the way to the controllers."""

import ssl

import pytest

from tests.cluster.broker.clients import lines
from tests.cluster.broker.settings import TRIO
from tests.cluster.guarded import (
    CREATE,
    GROUP,
    READ,
    TOPIC,
    WRITE,
    acl,
    acl_filter,
)
from tests.cluster.harness.batches import batch
from tests.cluster.harness.certificates import Authority, Format
from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.credentials import Credentials, Login
from tests.cluster.harness.endpoint import Endpoint
from tests.cluster.harness.errors import CLUSTER_DENIED, GROUP_DENIED, TOPIC_DENIED, errors_in
from tests.cluster.harness.groups import Group
from tests.cluster.harness.node import Kind
from tests.cluster.harness.partition import BY_NAME, LATEST, call, creation, metadata, new_partition
from tests.cluster.harness.security import mutual_tls, sasl_ssl

pytestmark = pytest.mark.keelson_only


@pytest.fixture(scope="module", params=["certificates", "PLAIN", "SCRAM-SHA-512"])
def shared_secured(request, tmp_path_factory, agent):
    folder = tmp_path_factory.mktemp("secured")
    authority = Authority(folder / "authority")
    if request.param == "certificates":
        security = mutual_tls(authority, Format.PEM)
    else:
        security = sasl_ssl(authority, request.param)
    kinds = [Kind.KEELSON] * 3
    with Cluster(folder, agent, kinds, settings=TRIO, security=security, combined=True) as cluster:
        cluster.add_broker(TRIO, Kind.KEELSON)
        yield cluster


@pytest.fixture
def cluster(use_shared, shared_secured):
    """Three combined nodes, and then one that is only a broker."""
    return use_shared(shared_secured)


def stranger_at(cluster, node):
    return Endpoint(node.broker.port, cluster.security.stranger)


def test_large_messages_are_replicated_and_fetched(cluster, topic):
    partition = new_partition(cluster, topic, configs={"min.insync.replicas": 4})
    values = [f"{number:02}" * 250_000 for number in range(12)]
    for replicas, half in ((cluster.brokers, values[:6]), (cluster.brokers[::-1], values[6:])):
        partition.move(replicas)
        cluster.tool("console-producer", "--topic", topic, stdin=lines(half)).checked()
    assert len({partition.bytes_on(node) for node in cluster.brokers}) == 1
    assert partition.values() == [value.encode() for value in values]
    flags = ["--from-beginning", "--max-messages", len(values), "--timeout-ms", 30_000]
    assert cluster.tool("console-consumer", "--topic", topic, *flags).checked() == lines(values)


def test_client_without_credentials_is_not_served(cluster):
    only_tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    only_tls.check_hostname, only_tls.verify_mode = False, ssl.CERT_NONE
    impostors = [Credentials(), Credentials(only_tls)]
    if login := cluster.security.admin.login:
        impostors.append(Credentials(only_tls, Login(login.mechanism, login.user, "wrong")))
    for node in (cluster.brokers[0], cluster.brokers[-1]):
        assert stranger_at(cluster, node).ask("Metadata", {})
        for credentials in impostors:
            assert Endpoint(node.broker.port, credentials).ask("Metadata", {}) is None


@pytest.mark.parametrize("place", [0, -1], ids=["combined", "broker"])
def test_acls_decide_what_a_client_may_do(cluster, topic, place):
    node = cluster.brokers[place]
    stranger, partition = stranger_at(cluster, node), new_partition(cluster, topic, [node])
    new = f"{topic}-new"

    def grant(*rule):
        response = call(node.broker, "CreateAcls", {"creations": [acl("stranger", *rule)]})
        assert not errors_in(response)

    def errors():
        return {
            "describe": metadata(stranger, topic)["error_code"],
            "offsets": partition.list_offset(LATEST, stranger)["error_code"],
            "write": partition.produce(batch(b"x"), to=stranger)["error_code"],
            "read": partition.fetch(0, stranger)["error_code"],
            "delete": partition.delete_before(0, stranger)["error_code"],
        }

    def denied():
        assert set(errors().values()) <= {0, TOPIC_DENIED}
        return {name for name, error in errors().items() if error}

    assert denied() == set(errors())
    assert topic not in [each["name"] for each in call(stranger, "Metadata", {})["topics"]]
    grant(WRITE, TOPIC, topic)
    assert denied() == {"read", "delete"}
    assert not errors_in(call(stranger, "InitProducerId", {}, 5))
    grant(READ, TOPIC, topic)
    assert denied() == {"delete"}
    as_follower = partition.fetch_request(0) | {"replica_id": 2}
    assert errors_in(call(stranger, "Fetch", as_follower, BY_NAME)) == {TOPIC_DENIED}

    # The controller decides these, by the client's rights and not the broker's.
    assert errors_in(call(stranger, "CreateTopics", creation(new, [node]))) == {TOPIC_DENIED}
    grant(READ, TOPIC, new)
    assert metadata(stranger, new, create=True)["error_code"] == TOPIC_DENIED
    grant(CREATE, TOPIC, new)
    assert not errors_in(call(stranger, "CreateTopics", creation(new, [node])))

    ours = acl_filter(principal_filter="User:stranger")
    assert errors_in(call(stranger, "DeleteAcls", {"filters": [ours]})) == {CLUSTER_DENIED}
    assert not errors_in(call(node.broker, "DeleteAcls", {"filters": [ours]}))
    assert denied() == set(errors())
    for api in ("InitProducerId", "DescribeLogDirs"):
        assert errors_in(call(stranger, api, {}, 5)) == {CLUSTER_DENIED}


def test_acls_guard_groups(cluster, topic):
    group = Group(cluster, topic)
    node = group.coordinator()
    stranger = stranger_at(cluster, node)
    new_partition(cluster, topic, [node])
    group.commit(topic, 1)
    commit = group.commit_request(topic, 2)
    for api, request, version in [
        ("FindCoordinator", {"coordinator_keys": [topic]}, None),
        *((api, {"group_id": topic}, None) for api in ("JoinGroup", "Heartbeat")),
        ("SyncGroup", {"group_id": topic}, 4),
        *((api, {"group_id": topic}, None) for api in ("LeaveGroup", "OffsetDelete")),
        ("DescribeGroups", {"groups": [topic]}, None),
        ("DeleteGroups", {"groups_names": [topic]}, None),
        ("OffsetFetch", {"groups": [{"group_id": topic}]}, 9),
        ("OffsetCommit", commit, 9),
    ]:
        assert errors_in(call(stranger, api, request, version)) == {GROUP_DENIED}, api
    assert call(stranger, "ListGroups", {})["groups"] == []

    for kind, errors in ((GROUP, {TOPIC_DENIED}), (TOPIC, set())):
        call(node.broker, "CreateAcls", {"creations": [acl("stranger", READ, kind, topic)]})
        assert errors_in(call(stranger, "OffsetCommit", commit, 9)) == errors
    assert group.offsets() == {(topic, 0): 2}
