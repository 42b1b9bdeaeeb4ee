"""The standard authorizer, the ACL APIs and mutation quotas, over the wire."""

import socket

import pytest

from tests.cluster.guarded import (
    ALL,
    ALTER,
    ALTER_CONFIGS,
    ANY,
    BROKER_CONFIGS,
    CHECKED_BY_RESOURCE,
    CLUSTER_ACTION,
    CLUSTER_APIS,
    CREATE,
    DELETE,
    DENY,
    DESCRIBE,
    DESCRIBE_CONFIGS,
    ELSEWHERE,
    GROUP,
    GROUP_CONFIGS,
    LITERAL,
    LOGGERS,
    MATCH,
    METRICS_CONFIGS,
    OPEN,
    PREFIXED,
    READ,
    SETTINGS,
    SOFTWARE,
    TOPIC,
    TOPIC_CONFIGS,
    Guarded,
    acl,
    acl_filter,
    new_topics,
    served_by,
)
from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.endpoint import CONTROLLERS, DESCRIBE_QUORUM, set_quota
from tests.cluster.harness.errors import (
    CLUSTER_DENIED,
    GROUP_DENIED,
    INVALID_REQUEST,
    SECURITY_DISABLED,
    THROTTLED,
    TOPIC_DENIED,
    UNKNOWN_SERVER_ERROR,
    UNKNOWN_TOPIC,
    errors_in,
)
from tests.cluster.harness.waiting import wait_for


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
def guarded(oversee, running):
    oversee(running.cluster)
    return running


@pytest.fixture
def user(request):
    return request.node.name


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
        # We disconnect. Kafka answers.
        assert response is None or response["error_code"] == UNKNOWN_SERVER_ERROR


def test_denial_holds_from_the_first_answer_after_a_restart(make_quorum):
    cluster = make_quorum(1, settings=SETTINGS)
    cluster.start()
    guarded = Guarded(cluster)
    guarded.grant(acl("admin", ALL))
    guarded.node.kill()
    guarded.node.start()

    def verdict():
        return errors_in(guarded.node.ask("Vote", ELSEWHERE)) - {UNKNOWN_SERVER_ERROR}

    assert wait_for("an answer", verdict) == {CLUSTER_DENIED}


def test_acl_apis_need_an_authorizer(make_quorum):
    cluster = make_quorum(1)
    cluster.start()
    for api, request in (CLUSTER_APIS[ALTER] | CLUSTER_APIS[DESCRIBE]).items():
        if api.endswith("Acls"):
            assert errors_in(cluster.leader().ask(api, request)) == {SECURITY_DISABLED}, api
