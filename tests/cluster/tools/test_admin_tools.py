"""On a cluster that is all Kafka, our commands print what Kafka's do, and have the same effect."""

import json
import re

import pytest

from tests.cluster.harness import topics
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.reassignments import fill, wait_for_replicas
from tests.cluster.harness.waiting import wait_for
from tests.cluster.tools.settling import settle

pytestmark = pytest.mark.keelson_only

LISTINGS = [
    "topics --list",
    "topics --list --topic a,.*s --exclude-internal",
    "topics --list --topic absent",
    "topics --describe",
    "topics --describe --topic a,Aa,BB",
    "topics --describe --topic orders --partition-size-limit-per-response 5",
    "topics --describe --topics-with-overrides",
    "topics --describe --at-min-isr-partitions",
    "topics --describe --topic absent --if-exists",
    *(
        f"configs --describe --entity-type {kind}"
        for kind in ("topics", "brokers", "users", "clients", "ips", "groups", "client-metrics")
    ),
    "configs --describe --all --topic orders",
    "configs --describe --all --broker 101",
    "configs --describe --broker-defaults",
    "configs --describe --topic absent",
    "configs --describe --group absent",
    "configs --describe --user alice",
    "configs --describe --user nobody",
    "configs --describe --entity-type clients --entity-type users",
    "reassign-partitions --list",
    "cluster cluster-id",
    "cluster list-endpoints",
    "cluster api-versions",
    "leader-election --election-type PREFERRED --topic orders --partition 3",
    "features version-mapping --release-version 3.9",
    "features feature-dependencies --feature eligible.leader.replicas.version=1",
]


def words(line, address, flag="--bootstrap-server"):
    command, *rest = line.split() if isinstance(line, str) else line
    return (
        (command, *rest, flag, address) if command == "cluster" else (command, flag, address, *rest)
    )


def both(cluster, line):
    return [tool(*words(line, cluster.bootstrap)) for tool in (keelson, cluster.agent.tool)]


def assert_same(cluster, line):
    ours, kafkas = both(cluster, line)
    assert ours.checked() == kafkas.checked()
    return ours.stdout


def through_controller(cluster, line):
    return words(line, cluster.controllers[0].address, "--bootstrap-controller")


def acls_in(text):
    """Kafka's order rests on the addresses of Java objects, and differs from run to run."""
    blocks = re.split(r"(?m)^(?=Current|Adding|Acl |ACLs)", text)
    return sorted(sorted(line.lstrip(" ") for line in block.splitlines()) for block in blocks)


@pytest.mark.parametrize("line", LISTINGS)
def test_listing_is_kafkas(kafka, line):
    assert_same(kafka, line)


@pytest.mark.parametrize(
    "line",
    [
        "cluster list-endpoints",
        "cluster api-versions",
        "configs --describe --broker 1",
        "reassign-partitions --list",
    ],
)
def test_listing_through_a_controller_is_kafkas(kafka, agent, line):
    command = through_controller(kafka, line)
    assert keelson(*command).checked() == agent.tool(*command).checked()


@pytest.mark.parametrize(
    "line",
    [
        "topics --list",
        "topics --describe --topic orders",
        "configs --describe --user carol",
        "configs --describe --entity-type ips",
        "configs --describe --entity-type groups",
    ],
)
def test_controller_tells_what_only_brokers_tell_kafkas_tool(kafka, line):
    assert keelson(*through_controller(kafka, line)).checked() == assert_same(kafka, line)


def test_topic_is_described_by_its_id(kafka):
    topic_id = assert_same(kafka, "topics --describe --topic orders").split()[3]
    assert "Partition: 11" in assert_same(kafka, f"topics --describe --topic-id {topic_id}")


@pytest.mark.parametrize(
    "flags", ["", "--principal User:bob", "--group g1 --resource-pattern-type match"]
)
def test_acls_are_listed_as_by_kafka(kafka, flags):
    ours, kafkas = (acls_in(output.checked()) for output in both(kafka, f"acls --list {flags}"))
    assert ours == kafkas and "User:bob" in str(ours)


# Each step, and then how Kafka's tool shows its effect. NAME differs between the two runs.
CHANGES = {
    "topics": [
        (
            "topics --create --topic NAME_1 --replica-assignment 101:102,102:101 --config "
            "flush.ms=5",
            "topics --list --topic NAME_1",
        ),
        ("topics --create --topic NAME_1", None),
        ("topics --create --topic NAME_1 --if-not-exists", None),
        ("topics --create --topic NAME_2 --replication-factor 3", None),
        (
            "topics --alter --topic NAME_1 --partitions 3 --replica-assignment "
            "101:102,102:101,102:101",
            "topics --describe --topic NAME_1",
        ),
        ("topics --alter --topic NAME_1 --partitions 2", None),
        ("topics --delete --topic NAME_2", None),
        ("topics --delete --topic NAME_.*", "topics --list --topic NAME_1"),
    ],
    "configs": [
        ("topics --create --topic NAME", None),
        (
            "configs --alter --topic NAME --add-config cleanup.policy=[compact,delete],flush.ms=5",
            "configs --describe --topic NAME",
        ),
        (
            "configs --alter --entity-type topics --entity-name NAME --delete-config "
            "flush.ms,segment.ms",
            "configs --describe --topic NAME",
        ),
        ("configs --alter --topic NAME --add-config no.such=1", None),
        (
            "configs --alter --broker 102 --add-config log.cleaner.backoff.ms=3000",
            "configs --describe --broker 102",
        ),
        (
            "configs --alter --broker 102 --delete-config log.cleaner.backoff.ms",
            "configs --describe --broker 102",
        ),
        (
            "configs --alter --entity-type users --entity-default --entity-type clients "
            "--entity-name NAME --add-config producer_byte_rate=5",
            "configs --describe --client NAME --user-defaults",
        ),
        (
            "configs --alter --client NAME --user-defaults --delete-config producer_byte_rate",
            "configs --describe --client NAME --user-defaults",
        ),
        (
            "configs --alter --user NAME --add-config "
            "SCRAM-SHA-512=[iterations=5000,password=a=b,c]",
            "configs --describe --user NAME",
        ),
        ("configs --alter --user NAME --add-config SCRAM-SHA-512=[iterations=5,password=a]", None),
        (
            "configs --alter --user NAME --delete-config SCRAM-SHA-512",
            "configs --describe --user NAME",
        ),
    ],
    "acls": [
        (
            "acls --add --allow-principal User:NAME --producer --consumer --topic NAME --group "
            "NAME --transactional-id NAME",
            "acls --list --principal User:NAME",
        ),
        (
            "acls --add --allow-principal User:NAME --topic NAME --operation Read --operation "
            "DescribeConfigs",
            "acls --list --topic NAME",
        ),
        ("acls --add --allow-principal User:NAME --group NAME --operation Write", None),
        (
            "acls --remove --allow-principal User:NAME --topic NAME --operation Read --force",
            "acls --list --topic NAME",
        ),
        (
            "acls --remove --topic NAME --group NAME --transactional-id NAME --force",
            "acls --list --principal User:NAME",
        ),
    ],
}


@pytest.mark.parametrize("subject", CHANGES)
def test_changes_are_kafkas(kafka, agent, subject):
    def transcript(tool, name):
        for step, check in CHANGES[subject]:
            output = tool(*words(step.replace("NAME", name), kafka.bootstrap))
            settle(kafka)
            text = output.stdout if output.status == 0 else ""
            text += kafka.tool(*check.replace("NAME", name).split()).checked() if check else ""
            text = re.sub(r"TopicId: \S+", "", text.replace(name, "NAME"))
            yield step, output.status, acls_in(text) if subject == "acls" else text

    assert list(transcript(keelson, "ours")) == list(transcript(agent.tool, "kafkas"))


def test_reassignment_is_proposed_throttled_cancelled_and_finished(kafka, agent, tmp_path):
    plan, wanted = tmp_path / "plan.json", tmp_path / "topics.json"
    wanted.write_text('{"topics": [{"topic": "orders"}]}')
    generate = [
        "reassign-partitions",
        "--generate",
        "--topics-to-move-json-file",
        wanted,
        "--broker-list",
        "101,102",
    ]
    ours, kafkas = (output.checked().splitlines() for output in both(kafka, generate))
    assert ours[:-1] == kafkas[:-1]
    assert (
        sorted(p["replicas"] for p in json.loads(ours[-1])["partitions"])
        == [[101, 102]] * 6 + [[102, 101]] * 6
    )

    kafka.tool("topics", "--create", "--topic", "moving", "--replica-assignment", 102).checked()
    fill(kafka, "moving", 20_000)
    plan.write_text('{"partitions": [{"topic": "moving", "partition": 0, "replicas": [101]}]}')
    with_plan = ["reassign-partitions", "--reassignment-json-file", plan]

    def transcript(tool):
        yield tool(*words([*with_plan, "--execute", "--throttle", 1], kafka.bootstrap)).checked()
        settle(kafka)
        for line in (
            "reassign-partitions --list",
            [*with_plan, "--verify"],
            "topics --describe --topic moving",
        ):
            yield assert_same(kafka, line)
        yield kafka.tool("configs", "--describe", "--entity-type", "brokers").checked()
        # Kafka's runs two of its lines together.
        yield (
            tool(*words([*with_plan, "--cancel"], kafka.bootstrap))
            .checked()
            .replace("active.\n", "active.")
        )
        settle(kafka)
        yield assert_same(kafka, [*with_plan, "--verify"])

    assert list(transcript(keelson)) == list(transcript(agent.tool))

    for disk in ("second-disk", "node-101"):
        target = {
            "topic": "moving",
            "partition": 0,
            "replicas": [101],
            "log_dirs": [str(kafka.folder / disk)],
        }
        plan.write_text(json.dumps({"partitions": [target]}))
        keelson(*words([*with_plan, "--execute"], kafka.bootstrap)).checked()
        wait_for_replicas(kafka, "moving", [101])
        wait_for("the move", (kafka.folder / disk / "moving-0").exists)
        settle(kafka)
        assert "moving-0-101 completed" in assert_same(kafka, [*with_plan, "--verify"])


def test_broker_that_is_down_shows_alike_and_can_be_unregistered(kafka):
    kafka.brokers[1].stop()
    settle(kafka)
    for flag in (
        "",
        "--under-replicated-partitions",
        "--under-min-isr-partitions",
        "--unavailable-partitions",
    ):
        assert "Topic: " in assert_same(kafka, f"topics --describe {flag}")
    assert " fenced" in assert_same(kafka, "cluster list-endpoints --include-fenced-brokers")
    unregister = through_controller(kafka, "cluster unregister --id 102")
    assert keelson(*unregister).checked() == "Broker 102 is no longer registered.\n"
    assert "BROKER_ID_NOT_REGISTERED" in keelson(*unregister).stderr

    kafka.start()
    topics.in_sync(kafka, "orders")
    elected = keelson(
        *words("leader-election --election-type preferred --all-topic-partitions", kafka.bootstrap)
    )
    assert elected.checked().startswith(
        "Successfully completed leader election (PREFERRED) for partitions "
    )
    topics.partitions_when(kafka, "orders", "balanced", lambda p: p["leader"] == p["replicas"][0])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (
            '{"partitions": [{"topic": "a", "partition": 0, "replicas": [101],}]}',
            "line 1, column 66",
        ),
        (
            '{"partitions": [{"topic": "a", "partition": "0", "replicas": [101]}]}',
            'item 1 of "partitions": "partition" must be a whole number',
        ),
        ('{"partitions": [{"topic": "a", "partition": 0, "replicas": [101, 101]}]}', "twice"),
        (
            '{"partitions": [{"topic": "a", "partition": 0, "replicas": [7]}]}',
            "Unknown broker id 7",
        ),
        (
            '\ufeff{"partitions":\r\n[{"topic": "a", "partition": 9, "replicas": [101]}]}',
            "no partition",
        ),
        ("[]", 'a list of "partitions"'),
    ],
)
def test_bad_plan_is_explained(kafka, tmp_path, text, complaint):
    (plan := tmp_path / "plan.json").write_text(text)
    output = keelson(
        *words(
            ["reassign-partitions", "--execute", "--reassignment-json-file", plan], kafka.bootstrap
        )
    )
    assert (output.status, output.stdout) == (1, "") and complaint in output.stderr
