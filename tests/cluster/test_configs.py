"""Configs of nodes, groups, client metrics and loggers, asked of the controllers themselves."""

import random

import pytest

from tests.cluster.harness.errors import NOT_CONTROLLER
from tests.cluster.harness.node import Kind
from tests.cluster.harness.waiting import wait_for

BROKER, LOGGER, METRICS, GROUP = 4, 8, 16, 32
SET, APPEND = 0, 2

SETTINGS = {
    "group.consumer.min.session.timeout.ms": 1000,
    "group.share.record.lock.duration.ms": 20_000,
    "ssl.keystore.password": "secret",
    "plugin.secret": "secret",
}
NUMBERS = [0, 1, 2, 3, 11, 99, 100, 4001, 5000, 15_000, 15_001, 45_000, 60_001, 3_600_001, 2**31]
WORDS = ["", "-1", " true", "a,b", "a, a", "a,,b", "__a", "sticky", "read_committed", "earliest"]
DURATIONS = ["", "P", "P1D", "P1DT", "pt1h30m", "PT0.5S", "PT1M1H", "-PT1H", "P1Y"]
SELECTORS = ["client_id", "client_id=", "client_id = a=", "client_id=a=b", "user=a"]
PATTERN_PARTS = [*"az.*+?|()[]^$-", "{2}", "{", "(?:", "(?i)", "\\d", "\\.", "\\y", "\\p{L}"]


def edit(kind, name, key, value, operation=SET):
    config = {"name": key, "config_operation": operation, "value": str(value)}
    return {"resource_type": kind, "resource_name": str(name), "configs": [config]}


def alter(node, resources, validate_only=False):
    request = {"resources": resources, "validate_only": validate_only}
    outcomes = node.ask("IncrementalAlterConfigs", request)["responses"]
    codes = {(o["resource_type"], o["resource_name"]): o["error_code"] for o in outcomes}
    return [codes[r["resource_type"], r["resource_name"]] for r in resources]


def describe(node, kind, name):
    resource = {"resource_type": kind, "resource_name": str(name), "configuration_keys": None}
    request = {"resources": [resource], "include_synonyms": False, "include_documentation": False}
    [result] = node.ask("DescribeConfigs", request)["results"]
    assert result["error_code"] == 0
    fields = ("value", "config_source", "config_type", "read_only", "is_sensitive")
    return {entry["name"]: [entry[field] for field in fields] for entry in result["configs"]}


def differences(ours, theirs):
    keys = ours.keys() | theirs.keys()
    return {k: (ours.get(k), theirs.get(k)) for k in keys if ours.get(k) != theirs.get(k)}


@pytest.fixture
def twins(make_cluster):
    """Two lone controllers with the same settings: ours, and Kafka's."""
    clusters = [make_cluster([kind], settings=SETTINGS) for kind in (Kind.KEELSON, Kind.KAFKA)]
    for cluster in clusters:
        cluster.start()
    return [cluster.write("ready") for cluster in clusters]


def test_values_are_judged_as_kafka_judges_them(twins):
    hidden = ["streams.num.warmup.replicas", "streams.task.offset.interval.ms", "no.such.key"]
    cases = [
        (kind, key, value, SET)
        for kind in (GROUP, METRICS)
        for key in [*describe(twins[1], kind, "any"), *hidden]
        for value in NUMBERS + WORDS
    ]
    cases += [(GROUP, "share.auto.offset.reset", f"by_duration:{d}", SET) for d in DURATIONS]
    cases += [(GROUP, "streams.rack.aware.assignment.tags", "a", APPEND)]
    cases += [(METRICS, "metrics", "a", APPEND)]
    seeded = random.Random(1)
    patterns = ["".join(seeded.choices(PATTERN_PARTS, k=seeded.randint(1, 5))) for _ in range(2000)]
    cases += [(METRICS, "match", s, SET) for s in SELECTORS + [f"client_id={p}" for p in patterns]]

    resources = [edit(kind, index, *rest) for index, (kind, *rest) in enumerate(cases)]
    ours, theirs = (dict(zip(cases, alter(node, resources, True), strict=True)) for node in twins)
    assert differences(ours, theirs) == {}


def test_resources_are_described_as_kafka_describes_them(twins):
    key = "share.session.timeout.ms"
    changes = [edit(GROUP, "g", key, 50_000), edit(METRICS, "s", "metrics", "a, b")]
    for node in twins:
        assert alter(node, changes) == [0, 0]
    # Kafka answers from a copy of its state that trails the commit.
    wait_for("Kafka to show it", lambda: describe(twins[1], GROUP, "g")[key][0] == "50000")
    for kind, name in [(GROUP, "g"), (METRICS, "s"), (BROKER, "")]:
        assert differences(*(describe(node, kind, name) for node in twins)) == {}

    files = [set(node.settings) - set(SETTINGS) for node in twins]
    ours_alone = {
        "controller.quorum.append.linger.ms",
        "keelson.broker.fast.fencing.enable",
        "keelson.http.listener",
        "keelson.quorum.fast.failover.enable",
    }
    found = differences(*(describe(node, BROKER, node.id) for node in twins))
    assert {k: v for k, v in found.items() if k not in ours_alone.union(*files)} == {}


def test_a_standby_changes_its_own_log_level(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 3)
    cluster.start()
    leader, standby = cluster.leader(), cluster.followers()[0]
    assert alter(standby, [edit(LOGGER, standby.id, "root", "WARN")]) == [0]
    assert describe(standby, LOGGER, standby.id)["root"][0] == "WARN"
    assert describe(leader, LOGGER, leader.id)["root"][0] == "INFO"

    for node, other_outcome in [(standby, NOT_CONTROLLER), (leader, 0)]:
        mixed = [edit(LOGGER, node.id, "root", "DEBUG"), edit(METRICS, "s", "metrics", "a")]
        assert alter(node, mixed) == [0, other_outcome]
        assert describe(node, LOGGER, node.id)["root"][0] == "DEBUG"
