"""`keelson dev` runs a local cluster as its child processes."""

import os
import re
import shlex
import signal
import socket
from pathlib import Path

import pytest

from tests.cluster.harness.endpoint import BROKERS, Endpoint
from tests.cluster.harness.ports import free_ports, is_free
from tests.cluster.harness.process import Process
from tests.cluster.harness.programs import KEELSON, java_command, keelson, run
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only


class Dev(Process):
    def __init__(self, folder, nodes):
        self.data = folder / "data"
        # The controllers follow the first broker. The spare ones are for the other brokers.
        self.broker, *self.endpoints = map(Endpoint, free_ports(1 + 2 * nodes)[: 1 + nodes])
        self.common = ["--nodes", nodes, "--dir", self.data]
        self.by_port = ["--port", self.broker.port]
        self.by_controller_port = ["--controller-port", self.endpoints[0].port]
        super().__init__("keelson dev", [], folder / "dev.log")

    def run(self, *flags):
        """Returns what it has printed by the time it is ready."""
        self.command = [str(word) for word in (KEELSON, "dev", *self.common, *flags)]
        self.log_file.unlink(missing_ok=True)
        self.start()
        wait_for("it to be ready", lambda: self.check_alive() or "Ctrl-C" in self.log())
        return self.log()

    def refusal(self, *flags):
        output = keelson("dev", *self.common, *flags)
        assert output.status != 0
        return output.stderr

    def leader(self):
        """The leader's id and endpoint, once the last report of a leader names it."""

        def reported():
            self.check_alive()
            reports = re.findall(r"Node (\d+) leads", self.log())
            for endpoint in self.endpoints:
                quorum = endpoint.led_quorum()
                if quorum and reports[-1:] == [str(quorum["leader_id"])]:
                    return quorum["leader_id"], endpoint
            return None

        return wait_for("a report of the leader", reported)

    def children(self):
        """The process id of each node, by its node id."""
        return {int(n): int(pid) for n, pid in re.findall(r"node (\d+) +pid (\d+)", self.log())}

    def interrupt(self):
        """As Ctrl-C does, to the whole process group."""
        os.killpg(self.pid, signal.SIGINT)
        return self.wait()


@pytest.fixture
def dev(request, tmp_path):
    dev = Dev(tmp_path, nodes=getattr(request, "param", 3))
    yield dev
    if dev.started:
        dev.stop()
    print(dev.log())


def try_kcat_line(printed):
    [line] = re.findall(r"echo hello .*", printed)
    return run("sh", "-c", line).checked().split()


@pytest.mark.parametrize("dev", [1, 3], indirect=True)
def test_printed_kcat_line_works_and_messages_outlive_a_run(dev):
    for greetings in (["hello"], ["hello", "hello"]):
        printed = dev.run(*dev.by_port)
        assert f"The bootstrap address is {dev.broker.address}" in printed
        assert len(dev.broker.members(BROKERS)) == len(dev.endpoints)
        assert try_kcat_line(printed) == greetings
        assert dev.interrupt() == 0


@pytest.mark.parametrize("dev", [1, 3], indirect=True)
def test_ports_can_change_after_the_voters_have_gone_into_the_log(dev):
    assert try_kcat_line(dev.run(*dev.by_port)) == ["hello"]
    features = ("features", "--bootstrap-controller", dev.endpoints[0].address)
    keelson(*features, "upgrade", "--feature", "kraft.version=1").checked()
    assert dev.interrupt() == 0
    assert try_kcat_line(dev.run("--port", free_ports(7)[0])) == ["hello", "hello"]


def test_controller_port_alone_leaves_the_port_below_it_to_kafka(dev):
    assert try_kcat_line(dev.run(*dev.by_controller_port)) == ["hello"]
    assert dev.leader()[1] in dev.endpoints
    assert is_free(dev.broker.port)


def test_port_that_is_taken_is_refused_by_its_flag(dev):
    with socket.create_server(("127.0.0.1", dev.broker.port)):
        assert "--port" in dev.refusal(*dev.by_port)


def test_directory_with_brokers_keeps_them(dev):
    dev.run(*dev.by_port)
    dev.stop()
    assert "leave out --controllers-only" in dev.refusal(
        "--controllers-only", *dev.by_controller_port
    )


def test_directory_from_before_there_were_brokers_gets_none(dev):
    dev.run("--controllers-only", *dev.by_controller_port)
    dev.stop()
    file = dev.data / "cluster.properties"
    older, removed = re.subn(r"(?m)^brokers=.*\n", "", file.read_text())
    assert removed == 1
    file.write_text(older)

    assert "leave out --port" in dev.refusal(*dev.by_port)
    assert "kcat" not in dev.run(*dev.by_controller_port)
    configs = dev.data.glob("node-*/server.properties")
    assert ["broker" in config.read_text() for config in configs] == [False] * 3


def test_dev_reports_a_change_of_leader(dev):
    dev.run(*dev.by_port)
    old_leader, _ = dev.leader()
    os.kill(dev.children()[old_leader], signal.SIGKILL)
    wait_for("a report of another leader", lambda: dev.leader()[0] != old_leader)


def test_kafka_broker_attaches_as_dev_says(dev, agent, tmp_path):
    printed = dev.run("--controllers-only", *dev.by_controller_port)
    start = re.search(r"kafka-server-start.sh (.*)", printed)
    agent.tool("storage", *shlex.split(re.search(r"kafka-storage.sh (.*)", printed)[1])).checked()
    command = [*java_command("kafka.Kafka"), *shlex.split(start[1])]
    broker = Process("broker", command, tmp_path / "broker.log")
    broker.start()
    try:
        assert wait_for("the broker to be unfenced", lambda: dev.broker.members(BROKERS)) == [101]
    finally:
        broker.kill()
        print(broker.log_tail())


@pytest.mark.parametrize("dev", [1, 3], indirect=True)
def test_dev_stops_everything_on_ctrl_c_and_keeps_its_data(dev, agent):
    for marker in ("first-run", "second-run"):
        dev.run(*dev.by_port)
        wait_for("a commit", lambda marker=marker: dev.leader()[1].commits(marker))
        children = dev.children()
        assert len(children) == len(dev.endpoints)
        assert dev.interrupt() == 0
        assert not [pid for pid in children.values() if Path(f"/proc/{pid}").exists()]
        assert all(is_free(endpoint.port) for endpoint in dev.endpoints)

    logs = [agent.dump([file]) for file in dev.data.rglob("__cluster_metadata-0/*.log")]
    complete = [log for log in logs if '"first-run"' in log and '"second-run"' in log]
    assert len(complete) > len(dev.endpoints) // 2
