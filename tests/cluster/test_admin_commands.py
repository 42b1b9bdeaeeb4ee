"""Our commands that change a cluster print what Kafka's print, and have the same effect."""

import re

import pytest

from tests.cluster.harness.endpoint import CONTROLLERS
from tests.cluster.harness.node import Kind
from tests.cluster.harness.process import Process
from tests.cluster.harness.programs import KEELSON, keelson
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

FEATURE_STEPS = [
    "describe",
    "upgrade --release-version 4.1 --dry-run",
    "upgrade --feature metadata.version=26 --feature group.version=1",
    "upgrade --feature share.version=2 --feature no.such.version=1",
    "upgrade --feature share.version=0",
    "upgrade --feature share.version=1 --feature share.version=2",
    "upgrade --release-version 4.1 --feature share.version=1",
    "upgrade",
    "downgrade --feature metadata.version=21 --dry-run",
    "downgrade --feature metadata.version=25 --unsafe",
    "downgrade --release-version 4.0 --dry-run",
    "disable --feature group.version --dry-run",
    "disable --feature group.version",
    "disable --feature metadata.version",
    "upgrade --release-version 4.4",
]


def registered(cluster):
    return set(cluster.leader().members(CONTROLLERS))


def started(cluster):
    cluster.start()
    wait_for("registrations", lambda: len(registered(cluster)) == len(cluster.controllers))
    return cluster


def without_reasons(text):
    """Nor the epoch, which is an offset."""
    return re.sub(r"(?m)^(C\w+ not .*?\.) .*|Epoch: \d+", r"\1", text)


def test_features_does_what_kafkas_does(make_cluster, agent):
    def transcript(tool):
        flags = ["--release-version", "3.9"]
        cluster = started(make_cluster([Kind.KAFKA], voters="standalone", format_flags=flags))
        command = ("features", "--bootstrap-controller", cluster.leader().address)
        outputs = [tool(*command, *step.split()) for step in FEATURE_STEPS]
        describe = (*command, "describe", "--node-id", 1)
        wait_for("the last upgrade", lambda: tool(*describe).checked().count("4.4-IV2") == 2)
        outputs.append(tool(*describe))
        return [(output.status, without_reasons(output.stdout)) for output in outputs]

    assert transcript(keelson) == transcript(agent.tool)


def add_command(leader, node):
    flags = ("--bootstrap-controller", leader.address, "--command-config", node.config)
    return ("metadata-quorum", *flags, "add-controller")


def test_voters_are_added_and_removed_as_by_kafkas_tool(make_cluster, agent):
    cluster = started(make_cluster([Kind.KAFKA] * 2, voters="standalone"))
    first, second = cluster.controllers
    command = ("metadata-quorum", "--bootstrap-controller", first.address)
    add = add_command(first, second)
    remove = (*command, "remove-controller", "-i", second.id, "-d", second.directory_id())

    def transcript(tool):
        cluster.wait_until_caught_up()
        steps = [(*add, "--dry-run"), add, add, (*remove, "--unregister", "--dry-run")]
        steps += [remove, remove]
        outputs = ((tool(*step), len(cluster.voters())) for step in steps)
        return [(output.status, output.stdout, voters) for output, voters in outputs]

    ours = transcript(keelson)
    assert [voters for _, _, voters in ours] == [1, 2, 2, 2, 1, 1]
    assert ours == transcript(agent.tool)


@pytest.fixture
def refused_add(make_cluster, tmp_path):
    """A quorum, and an add-controller that was run before its controller had been started."""
    cluster = make_cluster([Kind.KAFKA, Kind.KEELSON], voters="standalone")
    leader, late = cluster.controllers
    cluster.start([leader])
    adding = Process("add-controller", [KEELSON, *add_command(leader, late)], tmp_path / "add.log")
    adding.start()
    try:
        wait_for("a refusal", lambda: "Aborting add voter operation" in leader.log())
        yield cluster, adding
    finally:
        adding.kill()


def test_add_controller_waits_for_one_that_is_starting(refused_add):
    cluster, adding = refused_add
    late = cluster.controllers[1]
    late.start()
    assert adding.wait() == 0, adding.log()
    assert cluster.voters()[late.id] == late.directory_id()


@pytest.mark.parametrize("same_disk", [True, False])
def test_add_controller_finds_its_id_added_meanwhile(refused_add, same_disk):
    cluster, adding = refused_add
    late = cluster.controllers[1]
    adding.pause()
    if not same_disk:
        cluster.replace_disk(late)
    late.configure({"controller.quorum.auto.join.enable": "true"})
    late.start()
    wait_for("it to join", lambda: late.id in cluster.voters())
    adding.resume()
    assert adding.wait() == (0 if same_disk else 1), adding.log()
    assert ("Added controller" if same_disk else "DUPLICATE_VOTER") in adding.log()


def test_add_controller_gives_up_on_one_that_never_starts(make_quorum):
    cluster = make_quorum(2, voters="standalone")
    leader, absent = cluster.controllers
    cluster.start([leader])
    output = keelson(*add_command(leader, absent))
    assert output.status == 1
    assert "check that it is running" in output.stderr
    assert list(cluster.voters()) == [leader.id]
