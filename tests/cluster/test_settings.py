"""Settings as charts, playbooks and people write them."""

import os
import re
import shutil
import signal
import subprocess

import pytest

from tests.cluster.harness.endpoint import CONTROLLERS
from tests.cluster.harness.node import Kind
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.programs import KEELSON, ROOT, keelson
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only


@pytest.fixture
def quorum(make_quorum):
    return make_quorum(1)


def test_every_fault_is_reported_at_once_by_each_command(tmp_path):
    file = tmp_path / "server.properties"
    file.write_text(
        "process.roles=controller   # dev\n"
        "node.id=one\n"
        "listeners=CONTROLLER://:9093\n"
        "controller.listener.names=CONTROLLER\n"
        "controller.quorum.voters=1@one\n"
        f"log.dirs={tmp_path}/data # the big disk\n"
        "listener.security.protocol.map=CONTROLLER:SASL_SSL\n"
        f"ssl.keystore.location={tmp_path}/absent.jks\n"
        "sasl.enabled.mechanisms=OAUTHBEARER\n"
        "sasl.mechanism.controller.protocol=GSSAPI\n"
        "num.partition=3\n"
    )

    def lines(prefix, text):
        return sorted(map(int, re.findall(rf"^.*{prefix}{file}:(\d+): ", text, re.MULTILINE)))

    checked = keelson("check-config", file)
    assert checked.status == 1
    assert lines("error: ", checked.stdout) == [2, 5, 6, 8, 9, 10]
    assert lines("warning: ", checked.stdout) == [1, 11]
    for output in (keelson("start", file), keelson("storage", "format", "-t=id", "-c", file)):
        assert output.status == 1
        assert lines("keelson: ", output.stderr) == [2, 5, 6, 8, 9, 10]
    assert list(tmp_path.iterdir()) == [file]


def test_a_node_runs_on_a_file_as_people_type_it(quorum):
    [node] = quorum.controllers
    shutil.rmtree(node.data)
    for stranger in ("lost+found", ".snapshot"):
        (node.data / stranger).mkdir(parents=True)
    text = f"""\ufeff! Saved on Windows
        process.roles : Controller   # dev
        broker.id 2147483647
        listeners = my-ctrl://0.0.0.0:1
        listeners = my-ctrl://{node.address} ,
        controller.listener.names = My-Ctrl
        listener.security.protocol.map = MY-CTRL:plaintext
        controller.quorum.voters = \\
            2147483647@{node.address}
        delete.topic.enable = TRUE
        log.dir = {node.data}"""
    node.config.write_bytes(text.replace("\n", "\r\n").encode())
    node.id = 2147483647
    assert "Kafka would" in keelson("check-config", node.config).checked()
    keelson("storage", "format", "-t=not a uuid", f"-c={node.config}").checked()
    quorum.start()
    quorum.write("as typed")
    assert {"lost+found", ".snapshot"} <= {path.name for path in node.data.iterdir()}


def run_on_environment(quorum):
    [node] = quorum.controllers
    shutil.rmtree(node.data)
    (node.data / "lost+found").mkdir(parents=True)
    settings = {key.upper().replace(".", "_"): str(value) for key, value in node.settings.items()}
    node.environment = {f"KAFKA_{name}": value for name, value in settings.items()}
    node.environment |= {"CLUSTER_ID": quorum.id, "KAFKA_PORT": "tcp://10.0.0.1:9092"}
    node.become(Kind.KEELSON, ["--env"])
    quorum.start()
    quorum.write("from the environment")
    return node


def test_the_environment_is_enough_and_formats_only_once(quorum):
    node = run_on_environment(quorum)
    assert "warning" not in node.log()
    directory_id = node.directory_id()
    node.kill()
    node.configure({"node.id": 7})
    node.become(Kind.KEELSON, ["--env", node.config])
    quorum.start()
    assert node.directory_id() == directory_id
    assert b"from the environment" in node.segments()[0].read_bytes()


def test_format_and_info_take_the_environment_too(quorum):
    node = run_on_environment(quorum)
    node.kill()
    shutil.rmtree(node.data)
    keelson("storage", "format", "--env", "-t=another", **node.environment).checked()
    assert "another" in keelson("storage", "info", "--env", **node.environment).checked()


def test_cluster_id_never_formats_over_what_is_there(quorum):
    node = run_on_environment(quorum)
    node.kill()
    other = keelson("start", "--env", **node.environment | {"CLUSTER_ID": "another"})
    assert other.status == 1 and quorum.id in other.stderr
    (node.data / "meta.properties").unlink()
    again = keelson("start", "--env", **node.environment)
    assert again.status == 1 and "has run before" in again.stderr
    assert not (node.data / "meta.properties").exists()


def test_the_manuals_secure_quorum_works(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/security.md").read_text(), re.DOTALL)
    script = "".join(blocks).replace("port=9090", f"port={free_ports(4)[0]}")
    assert "port=9090" in "".join(blocks)
    with subprocess.Popen(
        ["bash", "-euc", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{KEELSON.parent}:{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        text=True,
        process_group=0,
    ) as shell:
        try:
            output, _ = shell.communicate(timeout=90)
        finally:
            if shell.returncode != 0:
                os.killpg(shell.pid, signal.SIGKILL)
    assert re.search(r"LeaderId: +[123]", output)
    assert shell.returncode == 0


@pytest.mark.parametrize("host", ["", "0.0.0.0"])
def test_a_listener_without_a_host_is_advertised_as_the_voters_know_it(quorum, host):
    [node] = quorum.controllers
    voter = f"{node.id}@127.0.0.2:{node.port}"
    node.configure(
        {"listeners": f"CONTROLLER://{host}:{node.port}", "controller.quorum.voters": voter}
    )
    quorum.start()
    request = {"include_cluster_authorized_operations": False, "endpoint_type": CONTROLLERS}
    [registered] = wait_for(
        "it to register", lambda: node.ask("DescribeCluster", request)["brokers"]
    )
    assert (registered["host"], registered["port"]) == ("127.0.0.2", node.port)


def test_a_voter_without_a_host_is_on_this_machine(make_quorum):
    quorum = make_quorum(2)
    voters = ",".join(f"{node.id}@:{node.port}" for node in quorum.controllers)
    for node in quorum.controllers:
        node.configure({"controller.quorum.voters": voters})
    quorum.start()
    quorum.write("on both")
