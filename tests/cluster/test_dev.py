"""`keelson dev` runs a local quorum as its child processes."""

import os
import re
import shlex
import signal
from pathlib import Path

import pytest

from tests.cluster.harness.endpoint import BROKERS, Endpoint
from tests.cluster.harness.ports import free_ports, is_free
from tests.cluster.harness.process import Process
from tests.cluster.harness.programs import KEELSON, java_command
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only


class Dev(Process):
    def __init__(self, folder, nodes):
        self.data = folder / "data"
        self.broker, *self.endpoints = map(Endpoint, free_ports(1 + nodes))
        flags = ["--nodes", nodes, "--dir", self.data, "--controller-port", self.endpoints[0].port]
        super().__init__("keelson dev", [KEELSON, "dev", *flags], folder / "dev.log")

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
    dev = Dev(tmp_path, nodes=request.param)
    dev.start()
    yield dev
    if dev.started:
        dev.stop()
    print(dev.log())


@pytest.mark.parametrize("dev", [3], indirect=True)
def test_dev_reports_a_change_of_leader(dev):
    old_leader, _ = dev.leader()
    os.kill(dev.children()[old_leader], signal.SIGKILL)
    wait_for("a report of another leader", lambda: dev.leader()[0] != old_leader)


@pytest.mark.parametrize("dev", [3], indirect=True)
def test_kafka_broker_attaches_as_dev_says(dev, agent, tmp_path):
    start = wait_for("instructions", lambda: re.search(r"kafka-server-start.sh (.*)\n", dev.log()))
    agent.tool("storage", *shlex.split(re.search(r"kafka-storage.sh (.*)", dev.log())[1])).checked()
    command = [*java_command("kafka.Kafka"), *shlex.split(start[1])]
    broker = Process("broker", command, tmp_path / "broker.log")
    broker.start()
    try:
        wait_for("the broker to be unfenced", lambda: dev.broker.members(BROKERS))
    finally:
        broker.kill()
        print(broker.log_tail())


@pytest.mark.parametrize("dev", [1, 3], indirect=True)
def test_dev_stops_everything_on_ctrl_c_and_keeps_its_data(dev, agent):
    for marker in ("first-run", "second-run"):
        if not dev.started:
            dev.log_file.unlink()
            dev.start()
        wait_for("a commit", lambda marker=marker: dev.leader()[1].commits(marker))
        children = dev.children()
        assert len(children) == len(dev.endpoints)
        assert dev.interrupt() == 0
        assert not [pid for pid in children.values() if Path(f"/proc/{pid}").exists()]
        assert all(is_free(endpoint.port) for endpoint in dev.endpoints)

    logs = [agent.dump([file]) for file in dev.data.rglob("__cluster_metadata-0/*.log")]
    complete = [log for log in logs if '"first-run"' in log and '"second-run"' in log]
    assert len(complete) > len(dev.endpoints) // 2
