"""What every command has, and what the shell does at a terminal."""

import re

import pytest

from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import KEELSON, keelson, run
from tests.cluster.harness.terminal import Terminal

pytestmark = pytest.mark.keelson_only


@pytest.fixture
def node(make_cluster):
    cluster = make_cluster([Kind.KEELSON], combined=True)
    cluster.start()
    [node] = cluster.nodes
    keelson(
        "topics",
        "--bootstrap-server",
        cluster.bootstrap,
        "--create",
        "--topic",
        "orders",
        "--partitions",
        300,
    ).checked()
    return node


def test_every_command_has_an_example_of_itself():
    def check(*path):
        text = run(KEELSON, *path, "--help").checked()
        listing, example = text.split("For example:")
        assert "keelson " in example and all(word in example for word in path[-1:])
        names = re.findall(r"(?m)^  ([a-z-]+) ", listing.partition("Commands:")[2])
        return 1 + sum(check(*path, name) for name in names)

    assert check() > 30


@pytest.mark.parametrize("name", ["kafka-storage.sh", "kafka-storage"])
def test_program_answers_to_kafkas_script_name(tmp_path, name):
    (tmp_path / name).symlink_to(KEELSON)
    assert (
        run(tmp_path / name, "version-mapping").checked()
        == keelson("storage", "version-mapping").checked()
    )


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("meta", ["metadata-quorum", "metadata-shell"]),
        ("metadata-quorum --bootstrap-server x describe --s", ["--status"]),
        ("topics --topic --", []),
    ],
)
def test_bash_completes(typed, offered):
    script = f"source <({KEELSON} completion bash)"
    script += f"; COMP_WORDS=(keelson {typed}); COMP_CWORD={len(typed.split())}"
    assert (
        run("bash", "-c", script + '; _keelson; echo "${COMPREPLY[@]}"').checked().split()
        == offered
    )


def test_output_survives_head(node):
    for command in (
        f"metadata-shell -s {node.data} tree /",
        f"history --dir {node.data} --json",
        f"status --watch --bootstrap-controller {node.address}",
    ):
        output = run("bash", "-o", "pipefail", "-c", f"{KEELSON} {command} | head -1")
        assert (output.status, output.stderr, output.stdout.count("\n")) == (0, "", 1)


def test_shell_completes_and_remembers(node):
    with Terminal("metadata-shell", "--snapshot", node.data) as shell:
        for keys, shown in [
            ("cd /im\tto\tbyN\to\t\n", ""),
            ("ca\tna\t\n", "\norders\r\n"),
            ("\x1b[A\n", "\norders\r\n"),
            ("history\n", "1  cd /image/topics/byName/orders/"),
        ]:
            shell.read_until(">> ")
            shell.type(keys)
            shell.read_until(shown or "\n")
        shell.read_until(">> ")
        shell.type("exit\n")
        assert shell.child.wait(20) == 0


def test_shell_writes_nothing_and_lists_the_snapshots_that_exist(node):
    def files():
        return {path: path.stat().st_mtime_ns for path in node.data.rglob("*")}

    node.stop()
    before = files()
    assert (
        run(
            KEELSON, "metadata-shell", "-s", node.data, stdin="cd image/topics/byName\nls\n"
        ).checked()
        == "orders\n"
    )
    assert files() == before
    missing = keelson("metadata-shell", "-s", node.snapshots()[0].with_name("latest.checkpoint"))
    assert missing.status == 1 and str(node.snapshots()[0]) in missing.stderr


def test_admin_change_is_one_line_with_its_principal_and_no_secret(node):
    alter = ("configs", "--bootstrap-server", node.broker.address, "--alter")
    keelson(
        *alter, "--user", "two\nlines", "--add-config", "SCRAM-SHA-256=[password=hunter2]"
    ).checked()
    keelson(*alter, "--broker", 1, "--add-config", "plugin.password=hunter2").checked()
    assert re.findall('Changed by "User:ANONYMOUS" from 127.0.0.1: (.*)', node.log()) == [
        "topic orders was created",
        r'user "two\nlines" has a new SCRAM-SHA-256 password',
        "broker 1 has plugin.password=[hidden]",
    ]
    assert "hunter2" not in node.log() + keelson("history", "--dir", node.data).checked()
    users = keelson(
        "configs", "--bootstrap-server", node.broker.address, "--describe", "--entity-type", "users"
    )
    assert "SCRAM-SHA-256=iterations=4096" in users.checked()


def test_turning_the_log_down_does_not_hide_admin_changes(node):
    through = ("--bootstrap-server", node.broker.address)
    keelson(
        "configs", *through, "--alter", "--broker-logger", 1, "--add-config", "root=WARN"
    ).checked()
    keelson("topics", *through, "--delete", "--topic", "orders").checked()
    assert "log level was changed" in node.log() and "orders was deleted" in node.log()


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        ("--topic t --operation Read", "--operation goes only with"),
        ("--topic t --producer", "--producer goes only with"),
        ("--cluster --topic t --resource-pattern-type prefixed", "a command of their own"),
    ],
)
def test_removal_of_more_acls_than_may_be_meant_is_refused(node, flags, remedy):
    output = keelson(
        "acls", "--bootstrap-server", node.broker.address, "--remove", "--force", *flags.split()
    )
    assert output.status == 1 and remedy in output.stderr


def test_quota_through_the_built_in_broker_is_refused_with_the_way_round(node):
    change = ("--alter", "--user", "u", "--add-config", "producer_byte_rate=100")
    refused = keelson("configs", "--bootstrap-server", node.broker.address, *change)
    assert refused.status == 1 and "use --bootstrap-controller" in refused.stderr
    keelson("configs", "--bootstrap-controller", node.address, *change).checked()
