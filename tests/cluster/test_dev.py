"""`keelson dev` runs a local quorum as its child processes."""

import os
import re
import signal
from pathlib import Path

import pytest

from tests.cluster.harness.endpoint import Endpoint
from tests.cluster.harness.ports import free_ports, is_free
from tests.cluster.harness.process import Process
from tests.cluster.harness.programs import KEELSON
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only


class Dev(Process):
    def __init__(self, folder, nodes):
        self.data = folder / "data"
        self.endpoints = [Endpoint(port) for port in free_ports(nodes)]
        flags = ["--nodes", nodes, "--dir", self.data, "--controller-port", self.endpoints[0].port]
        super().__init__("keelson dev", [KEELSON, "dev", *flags], folder / "dev.log")

    def leader(self):
        """The leader's id and endpoint, once the last report of a leader names it."""

        def reported():
            self.check_alive()
            reports = re.findall(r"(?i)\b(?:node|controller) (\d+) (?:now )?leads", self.log())
            for endpoint in self.endpoints:
                quorum = endpoint.led_quorum()
                if quorum and reports[-1:] == [str(quorum["leader_id"])]:
                    return quorum["leader_id"], endpoint
            return None

        return wait_for("a report of the leader", reported)

    def children(self):
        """The process id of each node, by its node id."""
        found = {}
        for listing in Path(f"/proc/{self.pid}/task").glob("*/children"):
            for pid in listing.read_text().split():
                words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
                config = Path(words[words.index("start") + 1]).read_text()
                found[int(re.search(r"(?m)^node\.id=(\d+)", config)[1])] = int(pid)
        return found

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
    epoch = max(q["leader_epoch"] for e in dev.endpoints if (q := e.led_quorum()))
    assert all(endpoint.address in dev.log() for endpoint in dev.endpoints), "for a Kafka broker"

    os.kill(dev.children()[old_leader], signal.SIGKILL)
    wait_for("another leader", lambda: dev.leader()[0] != old_leader)
    assert dev.leader()[1].led_quorum()["leader_epoch"] > epoch


@pytest.mark.parametrize("dev", [1, 3], indirect=True)
def test_dev_stops_everything_on_ctrl_c_and_keeps_its_data(dev, agent):
    for marker in ("first-run", "second-run"):
        if not dev.started:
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
