"""The standard authorizer, the ACL APIs and mutation quotas, over the wire."""

import contextlib
import io
import socket

import pytest

from tests.cluster.conftest import CLUSTERS
from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.endpoint import CONTROLLERS, DESCRIBE_QUORUM, set_quota
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import BLOCKS, envelope, read_response, request_bytes

ANY = 1
TOPIC, GROUP, CLUSTER = 2, 3, 4
MATCH, LITERAL, PREFIXED = 2, 3, 4
DENY, ALLOW = 2, 3
ALL, READ, _, CREATE, DELETE, ALTER, DESCRIBE, CLUSTER_ACTION = range(2, 10)
DESCRIBE_CONFIGS, ALTER_CONFIGS = 10, 11
TOPIC_CONFIGS, BROKER_CONFIGS, LOGGERS, METRICS_CONFIGS, GROUP_CONFIGS = 2, 4, 8, 16, 32

UNKNOWN_TOPIC, TOPIC_DENIED, GROUP_DENIED, CLUSTER_DENIED = 3, 29, 30, 31
INVALID_REQUEST, SECURITY_DISABLED, THROTTLED = 42, 54, 89

SETTINGS = {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users": "User:root; User:admin",
    "allow.everyone.if.no.acl.found": "true",
    # So that only requests write to the log.
    "metadata.max.idle.interval.ms": 0,
    "broker.session.timeout.ms": 3_600_000,
}


def acl(user, operation, kind=CLUSTER, name="kafka-cluster", permission=ALLOW, **others):
    return {
        "resource_type": kind,
        "resource_name": name,
        "resource_pattern_type": LITERAL,
        "principal": f"User:{user}",
        "host": "*",
        "operation": operation,
        "permission_type": permission,
    } | others


def acl_filter(**fields):
    codes = ("resource_type_filter", "pattern_type_filter", "operation", "permission_type")
    return dict.fromkeys(codes, ANY) | fields


def new_topics(*names, partitions=1):
    topics = [{"name": n, "num_partitions": partitions, "replication_factor": 1} for n in names]
    return {"topics": topics, "timeout_ms": 30_000}


ELSEWHERE = {"cluster_id": "another"}  # Raft turns such a request away once it is authorized.
SOFTWARE = {"client_software_name": "a", "client_software_version": "1"}
STRANGER = {"broker_id": 999, "broker_epoch": 1}
SCRAM_USER = {"name": "u", "mechanism": 1, "iterations": 4096, "salt": b"s"}

# The APIs that need one operation on the cluster, each with a request that does no harm.
CLUSTER_APIS = {
    CLUSTER_ACTION: {
        "Fetch": ELSEWHERE,
        "Vote": ELSEWHERE,
        "BeginQuorumEpoch": ELSEWHERE,
        "EndQuorumEpoch": ELSEWHERE,
        "FetchSnapshot": ELSEWHERE,
        "UpdateRaftVoter": ELSEWHERE,
        "Envelope": envelope(request_bytes("AlterClientQuotas", set_quota("x")), "admin"),
        "BrokerRegistration": ELSEWHERE,
        "BrokerHeartbeat": STRANGER,
        "AlterPartition": STRANGER,
        "AllocateProducerIds": STRANGER,
        "AssignReplicasToDirs": STRANGER,
        "ControllerRegistration": {"controller_id": 77, "incarnation_id": b"i" * 16},
    },
    ALTER: {
        "CreateAcls": {"creations": [acl("someone", READ, TOPIC, "somewhere")]},
        "DeleteAcls": {"filters": [acl_filter(principal_filter="User:someone")]},
        "ElectLeaders": {"topic_partitions": [{"topic": "absent", "partitions": [0]}]},
        "AlterPartitionReassignments": {},
        "AlterUserScramCredentials": {"upsertions": [SCRAM_USER | {"salted_password": b"p" * 32}]},
        "UpdateFeatures": {"feature_updates": [{"feature": "absent", "max_version_level": 1}]},
        "UnregisterBroker": {"broker_id": 999},
        "UnregisterController": {"controller_id": 999},
        "AddRaftVoter": ELSEWHERE,
        "RemoveRaftVoter": ELSEWHERE,
        "DescribeCluster": {"endpoint_type": CONTROLLERS},
    },
    DESCRIBE: {
        "DescribeAcls": acl_filter(),
        "ListPartitionReassignments": {},
        "DescribeQuorum": DESCRIBE_QUORUM,
    },
    ALTER_CONFIGS: {"AlterClientQuotas": set_quota("y")},
}
CHECKED_BY_RESOURCE = {
    *("CreateTopics", "DeleteTopics", "CreatePartitions"),
    *("DescribeConfigs", "AlterConfigs", "IncrementalAlterConfigs"),
    *("CreateDelegationToken", "DescribeDelegationToken"),
}
OPEN = {"ApiVersions", "RenewDelegationToken", "ExpireDelegationToken"}
SASL_KEYS = {17, 36}


def errors_in(value):
    """Every error code in a response, at any depth."""
    if isinstance(value, dict):
        return {value.get("error_code", 0)} - {0} | errors_in(list(value.values()))
    return set().union(*map(errors_in, value)) if isinstance(value, list) else set()


class Guarded:
    """One controller with an authorizer. Our own connections are User:ANONYMOUS."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.node = cluster.controllers[0]

    def forward(self, user, api, request, version=None, host=b"\x7f\0\0\1"):
        wrapped = envelope(request_bytes(api, request, version), user)
        response = self.node.ask("Envelope", wrapped | {"client_host_address": host})
        assert response["error_code"] == 0
        return read_response(api, io.BytesIO(response["response_data"]), version)

    def errors(self, user, api, request, **options):
        return errors_in(self.forward(user, api, request, **options))

    def grant(self, *acls):
        assert not self.errors("admin", "CreateAcls", {"creations": acls})
        # Kafka's authorizer learns of a change a little after it is acknowledged.
        probe = acl_filter(principal_filter=acls[-1]["principal"], operation=acls[-1]["operation"])
        probe |= {"resource_name_filter": acls[-1]["resource_name"]}
        wait_for("the ACLs", lambda: self.found(probe) != set())

    def found(self, request):
        """The names of the resources whose ACLs match, or None if we may not ask."""
        response = self.node.ask("DescribeAcls", request)
        names = {resource["resource_name"] for resource in response["resources"]}
        return None if response["error_code"] == CLUSTER_DENIED else names

    @contextlib.contextmanager
    def denying_us(self, operation, *resource):
        self.grant(acl("ANONYMOUS", operation, *resource, permission=DENY))
        yield
        ours = acl_filter(principal_filter="User:ANONYMOUS", permission_type=DENY)
        if operation == CLUSTER_ACTION:
            assert not errors_in(self.node.ask("DeleteAcls", {"filters": [ours]}))
        else:
            assert not self.errors("admin", "DeleteAcls", {"filters": [ours]})
        wait_for("the denial to go", lambda: self.found(ours) == set())

    def log_bytes(self):
        return sum(segment.stat().st_size for segment in self.node.segments())

    @contextlib.contextmanager
    def writing_nothing(self):
        before = self.log_bytes()
        yield
        assert self.log_bytes() == before

    def add_broker(self):
        features = self.node.ask("ApiVersions", SOFTWARE)["supported_features"]
        registration = {
            "broker_id": 101,
            "cluster_id": self.cluster.id,
            "incarnation_id": b"b" * 16,
            "listeners": [{"name": "PLAINTEXT", "host": "127.0.0.1", "port": free_ports(1)[0]}],
            "features": [
                {
                    "name": feature["name"],
                    "min_supported_version": feature["min_version"],
                    "max_supported_version": feature["max_version"],
                }
                for feature in features
            ],
            "log_dirs": [b"d" * 16],
        }
        epoch = self.node.ask("BrokerRegistration", registration)["broker_epoch"]
        beat = {"broker_id": 101, "broker_epoch": epoch, "current_metadata_offset": epoch}
        assert not self.node.ask("BrokerHeartbeat", beat)["is_fenced"]

    def create(self, topic):
        [created] = self.forward("admin", "CreateTopics", new_topics(topic))["topics"]
        assert created["error_code"] == 0
        return created["topic_id"]


@pytest.fixture(scope="module")
def running(tmp_path_factory, agent, kind):
    with Cluster(tmp_path_factory.mktemp("acls"), agent, [kind], settings=SETTINGS) as cluster:
        cluster.start()
        guarded = Guarded(cluster)
        wait_for("the controller to register", lambda: guarded.node.members(CONTROLLERS))
        guarded.add_broker()
        # Now an ACL covers every resource, so that others need one of their own.
        guarded.grant(*(acl("ANONYMOUS", ALL, *on) for on in [(TOPIC, "*"), (GROUP, "*"), ()]))
        yield guarded


@pytest.fixture
def guarded(request, running):
    request.node.stash.setdefault(CLUSTERS, []).append(running.cluster)
    yield running
    running.cluster.check_health()


@pytest.fixture
def user(request):
    return request.node.name


def served_by(node):
    names = {b.id: name.removesuffix("Request") for name, b in BLOCKS.items() if "Request" in name}
    keys = {api["api_key"] for api in node.ask("ApiVersions", SOFTWARE)["api_keys"]}
    return {names[key] for key in keys - SASL_KEYS}


def test_every_api_has_a_stated_right(guarded):
    stated = CHECKED_BY_RESOURCE.union(OPEN, *CLUSTER_APIS.values())
    # Kafka lists that one without handling it, so it has no right to compare with.
    assert served_by(guarded.node) - {"DescribeUserScramCredentials"} <= stated


@pytest.mark.parametrize("lacking", CLUSTER_APIS)
def test_each_api_needs_its_operation_and_no_other(guarded, lacking):
    served = served_by(guarded.node)
    with guarded.denying_us(lacking):
        for needed, requests in CLUSTER_APIS.items():
            for api in sorted(served & requests.keys()):
                before = guarded.log_bytes()
                errors = errors_in(guarded.node.ask(api, requests[api]) or {"error_code": None})
                if needed == lacking:
                    assert (errors, guarded.log_bytes()) == ({CLUSTER_DENIED}, before), api
                else:
                    assert not errors & {CLUSTER_DENIED, None}, api


def test_forwarded_request_is_judged_as_its_client_and_logged(guarded, user):
    with guarded.writing_nothing():
        assert guarded.errors(user, "AlterClientQuotas", set_quota(user)) == {CLUSTER_DENIED}
    assert f"User:{user}" in guarded.node.log()
    guarded.grant(acl(user, ALTER_CONFIGS))
    assert not guarded.errors(user, "AlterClientQuotas", set_quota(user))


def test_forwarded_address_is_matched_by_text_and_by_range(guarded, user):
    guarded.grant(
        acl(user, DESCRIBE, host="10.1.2.3", permission=DENY),
        acl(user, DESCRIBE, host="0:0:0:0:0:0:0:1"),
        acl(user, DESCRIBE, host="::2"),  # Not Java's spelling.
        acl(user, DESCRIBE, host="2001:db8::/32"),
        acl(user, ALTER, host="10.0.0.0/8"),
    )
    # These are only named in the Envelope.
    allowed = {"10.9.9.9", "::ffff:10.9.9.9", "::1", "2001:db8::5"}
    for host in allowed | {"10.1.2.3", "11.0.0.1", "::2", "2001:db9::5"}:
        address = socket.inet_pton(socket.AF_INET6 if ":" in host else socket.AF_INET, host)
        errors = guarded.errors(user, "DescribeQuorum", DESCRIBE_QUORUM, host=address)
        assert errors == (set() if host in allowed else {CLUSTER_DENIED}), host


def test_creating_topics_is_judged_by_topic(guarded, user):
    guarded.grant(
        acl(user, CREATE, TOPIC, "new.", resource_pattern_type=PREFIXED),
        acl(user, CREATE, TOPIC, "new.barred", DENY),
        acl(user, ALTER_CONFIGS, TOPIC, "new.open"),
    )
    request = new_topics("new.open", "new.blind", "new.barred", "other")
    request["topics"][-1]["num_partitions"] = 20_000
    outcomes = {
        t["name"]: (t["error_code"], t["topic_config_error_code"], t["num_partitions"])
        for t in guarded.forward(user, "CreateTopics", request)["topics"]
    }
    assert outcomes == {
        "new.open": (0, 0, 1),
        "new.blind": (0, TOPIC_DENIED, -1),
        "new.barred": (TOPIC_DENIED, 0, -1),
        "other": (TOPIC_DENIED, 0, -1),
    }
    guarded.grant(acl(user, CREATE))
    assert not guarded.errors(user, "CreateTopics", new_topics("new.barred", "other"))


def test_deleting_topics_hides_what_the_caller_may_not_describe(guarded, user):
    def delete(**topic):
        request = {"topics": [topic], "timeout_ms": 30_000}
        [outcome] = guarded.forward(user, "DeleteTopics", request)["responses"]
        return outcome["error_code"], outcome["name"]

    hidden, seen = guarded.create("hidden"), guarded.create("seen")
    guarded.grant(acl(user, READ, TOPIC, "seen", resource_pattern_type=PREFIXED))
    with guarded.writing_nothing():
        for name in ("hidden", "hidden.absent", "seen"):
            assert delete(name=name) == (TOPIC_DENIED, name)
        assert delete(name="seen.absent") == (UNKNOWN_TOPIC, "seen.absent")
        assert delete(topic_id=hidden) == (TOPIC_DENIED, None)
        assert delete(topic_id=seen) == (TOPIC_DENIED, "seen")
    guarded.grant(acl(user, DELETE, TOPIC, "seen"))
    assert delete(name="seen") == (0, "seen")
    guarded.grant(acl(user, DELETE))
    assert delete(topic_id=hidden) == (0, "hidden")


def test_growing_a_topic_needs_alter_on_it(guarded, user, topic):
    guarded.create(topic)
    guarded.grant(acl(user, ALL))
    request = {"topics": [{"name": topic, "count": 2}], "timeout_ms": 30_000}
    with guarded.writing_nothing():
        assert guarded.errors(user, "CreatePartitions", request) == {TOPIC_DENIED}
    guarded.grant(acl(user, ALTER, TOPIC, topic))
    assert not guarded.errors(user, "CreatePartitions", request)


CONFIGS = [
    (TOPIC_CONFIGS, "configured", "retention.ms", (TOPIC, "configured"), TOPIC_DENIED),
    (GROUP_CONFIGS, "g", "consumer.session.timeout.ms", (GROUP, "g"), GROUP_DENIED),
    (BROKER_CONFIGS, "1", "log.retention.ms", (), CLUSTER_DENIED),
    (METRICS_CONFIGS, "m", "interval.ms", (), CLUSTER_DENIED),
]


@pytest.mark.parametrize("config", CONFIGS, ids=lambda config: config[2])
def test_configs_are_judged_by_resource(guarded, user, config):
    kind, name, key, guard, denied = config
    if kind == TOPIC_CONFIGS:
        guarded.create(name)
    resource = {"resource_type": kind, "resource_name": name}
    change = {"resources": [resource | {"configs": [{"name": key, "value": "50000"}]}]}
    apis = ("AlterConfigs", "IncrementalAlterConfigs")
    guarded.grant(acl(user, DESCRIBE_CONFIGS, *guard))
    with guarded.writing_nothing():
        assert [guarded.errors(user, api, change) for api in apis] == [{denied}] * 2
    guarded.grant(acl(user, ALTER_CONFIGS, *guard))
    assert [guarded.errors(user, api, change) for api in apis] == [set()] * 2

    assert not errors_in(guarded.node.ask("DescribeConfigs", {"resources": [resource]}))
    with guarded.denying_us(DESCRIBE_CONFIGS, *guard):
        [outcome] = guarded.node.ask("DescribeConfigs", {"resources": [resource]})["results"]
        assert (outcome["error_code"], outcome["configs"]) == (denied, [])


def test_changing_a_logger_needs_cluster_action(guarded):
    level = {"name": "root", "value": "INFO"}
    loggers = {"resource_type": LOGGERS, "resource_name": "1", "configs": [level]}
    with guarded.denying_us(CLUSTER_ACTION):
        response = guarded.node.ask("IncrementalAlterConfigs", {"resources": [loggers]})
        assert errors_in(response) == {CLUSTER_DENIED}


def test_cluster_reports_what_the_caller_may_do(guarded):
    def operations():
        request = {"endpoint_type": CONTROLLERS, "include_cluster_authorized_operations": True}
        bits = guarded.node.ask("DescribeCluster", request)["cluster_authorized_operations"]
        return {code for code in range(32) if bits >> code & 1}

    with guarded.denying_us(CREATE):
        assert operations() == set(range(ALTER, 13))
    with guarded.denying_us(DESCRIBE):
        assert operations() == set()


def test_acls_are_found_and_deleted_by_filter(guarded, user):
    patterns = [("pay", LITERAL), ("*", LITERAL), ("pa", PREFIXED), ("pays", PREFIXED)]
    guarded.grant(*(acl(user, READ, GROUP, n, resource_pattern_type=p) for n, p in patterns))
    theirs = acl_filter(principal_filter=f"User:{user}")
    covering = theirs | {"resource_name_filter": "pay", "pattern_type_filter": MATCH}
    assert guarded.found(covering) == {"pay", "*", "pa"}
    assert guarded.found(covering | {"pattern_type_filter": ANY}) == {"pay"}
    assert guarded.found(theirs | {"pattern_type_filter": PREFIXED}) == {"pa", "pays"}
    assert guarded.found(theirs | {"resource_type_filter": TOPIC}) == set()

    deleted = guarded.forward("admin", "DeleteAcls", {"filters": [covering, covering]})
    assert [len(result["matching_acls"]) for result in deleted["filter_results"]] == [3, 3]
    wait_for("the ACLs to go", lambda: guarded.found(theirs) == {"pays"})


@pytest.mark.parametrize(
    "fault",
    [{"resource_name": ""}, {"resource_name": "ours"}, {"principal": "ann"}]
    + [{"host": host} for host in ("", "10.0.0.0/33", "example/8")],
    ids=str,
)
def test_bad_acl_is_refused(guarded, fault):
    request = {"creations": [acl("ann", ALTER) | fault]}
    with guarded.writing_nothing():
        assert guarded.errors("admin", "CreateAcls", request) == {INVALID_REQUEST}


def test_mutation_quota_refuses_new_clients_and_delays_old_ones(guarded, user):
    guarded.grant(acl(user, CREATE))
    entity = [{"entity_type": "user", "entity_name": user}]
    rate = {"key": "controller_mutation_rate", "value": 0.001}
    quota = {"entries": [{"entity": entity, "ops": [rate]}]}
    assert not guarded.errors("admin", "AlterClientQuotas", quota)

    probe = new_topics("probe") | {"validate_only": True}
    wait_for("the quota", lambda: guarded.errors(user, "CreateTopics", probe) == {THROTTLED})
    # One partition is owed, which takes 1000 s less the burst of 11 s.
    with guarded.writing_nothing():
        refused = guarded.forward(user, "CreateTopics", new_topics("refused"))
    assert errors_in(refused) == {THROTTLED}
    assert 900_000 < refused["throttle_time_ms"] <= 989_000
    delayed = guarded.forward(user, "CreateTopics", new_topics("delayed"), version=5)
    assert not errors_in(delayed)
    assert 1_900_000 < delayed["throttle_time_ms"] <= 1_989_000


def test_node_that_lacks_the_acls_neither_allows_nor_denies(make_quorum):
    node = make_quorum(3, settings=SETTINGS).controllers[0]
    node.start()
    wait_for("the node to listen", lambda: node.ask("ApiVersions", SOFTWARE))
    for api in ("Vote", "Fetch"):
        response = node.ask(api, ELSEWHERE)
        # We disconnect. Kafka answers UNKNOWN_SERVER_ERROR.
        assert response is None or response["error_code"] == -1


def test_denial_holds_from_the_first_answer_after_a_restart(make_quorum):
    cluster = make_quorum(1, settings=SETTINGS)
    cluster.start()
    guarded = Guarded(cluster)
    guarded.grant(acl("admin", ALL))
    guarded.node.kill()
    guarded.node.start()

    def verdict():
        return errors_in(guarded.node.ask("Vote", ELSEWHERE)) - {-1}

    assert wait_for("an answer", verdict) == {CLUSTER_DENIED}


def test_acl_apis_need_an_authorizer(make_quorum):
    cluster = make_quorum(1)
    cluster.start()
    for api, request in (CLUSTER_APIS[ALTER] | CLUSTER_APIS[DESCRIBE]).items():
        if api.endswith("Acls"):
            assert errors_in(cluster.leader().ask(api, request)) == {SECURITY_DISABLED}, api
