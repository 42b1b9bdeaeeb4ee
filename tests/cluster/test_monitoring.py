"""The HTTP listener, under a real Prometheus and a real browser."""

import contextlib
import json
import re
import socket
import urllib.parse

import pytest

from tests.cluster.harness import topics
from tests.cluster.harness.browser import Browser
from tests.cluster.harness.cluster import Voters
from tests.cluster.harness.http import Site, serve_http
from tests.cluster.harness.node import Kind
from tests.cluster.harness.partition import new_partition
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.process import Process
from tests.cluster.harness.programs import ROOT, run
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

PROMETHEUS = ROOT / "build" / "prometheus" / "usr" / "bin"
ALERTS = ROOT / "packaging" / "prometheus-alerts.yml"
DASHBOARD = ROOT / "packaging" / "grafana-dashboard.json"
CONTROLLER = "kafka_controller_kafkacontroller_"


@pytest.fixture
def watched(make_cluster):
    """Three combined nodes in service, and the site of each."""
    cluster = make_cluster(
        [Kind.KEELSON] * 3, combined=True, settings={"broker.rack": "<img src=x onerror=alert(1)>"}
    )
    sites = {node: serve_http(node) for node in cluster.nodes}
    cluster.start()
    return cluster, sites


def fail_over(cluster):
    """Gives the leader that it has killed."""
    (old := cluster.leader()).kill()
    cluster.write("after")
    return old


def test_health_and_readiness_follow_the_quorum(make_cluster):
    cluster = make_cluster([Kind.KEELSON] * 2, voters=Voters.STANDALONE)
    voter, observer = cluster.controllers
    of_voter, of_observer = serve_http(voter), serve_http(observer)
    observer.start()
    wait_for("the listener", lambda: of_observer.get("/healthz") == (200, "ok\n"))
    status, reason = of_observer.get("/readyz")
    assert status == 503 and "knows no leader" in reason
    cluster.start()
    wait_for("readiness", lambda: of_voter.get("/readyz?verbose") == (200, "ready\n"))
    wait_for("another reason", lambda: "not a voter" in of_observer.get("/readyz")[1])


def test_listener_only_reads_and_outlasts_idle_connections(watched):
    cluster, sites = watched
    site = sites[cluster.leader()]
    assert site.get("/metrics", "POST")[0] == 405
    assert site.get("/../meta.properties")[0] == 404
    assert site.get("/metrics", "HEAD") == (200, "")
    with contextlib.ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(socket.create_connection(("127.0.0.1", site.port)))
        assert site.get("/healthz")[0] == 200


def test_metrics_count_what_happens(watched):
    cluster, sites = watched
    new_partition(cluster, "alone", [cluster.leader()])
    new_partition(cluster, "shared")
    before = {node: site.metrics() for node, site in sites.items()}
    fail_over(cluster)
    leader = cluster.leader()
    wait_for("the fencing", lambda: sites[leader].metrics()[CONTROLLER + "fencedbrokercount"] == 1)
    now = sites[leader].metrics()
    expected = {
        "activecontrollercount": 1,
        "activebrokercount": 2,
        "globaltopiccount": 2,
        "offlinepartitionscount": 1,
    }
    assert {name: now[CONTROLLER + name] for name in expected} == expected
    assert now["keelson_under_replicated_partitions"] == 1
    assert now["kafka_server_metadataloader_currentcontrollerid"] == leader.id
    assert now["kafka_server_raft_metrics_current_epoch"] == cluster.quorum()["leader_epoch"]
    for name in (
        'elections_total{cause="crashed"}',
        "failover_seconds_count",
        "commit_seconds_count",
        "sync_seconds_sum",
    ):
        assert now[f"keelson_{name}"] > before[leader][f"keelson_{name}"], name
    assert re.search(
        r"Leading in epoch \d+, .*, elected [\d.]+ ms after leader \d refused connections",
        leader.log(),
    )


def test_each_name_that_is_kafkas_is_one_of_its_beans(watched, make_cluster, agent):
    kafka = make_cluster([Kind.KAFKA], combined=True)
    [port] = free_ports(1)
    jmx = {
        "port": port,
        "rmi.port": port,
        "host": "127.0.0.1",
        "authenticate": "false",
        "ssl": "false",
    }
    options = [f"-Dcom.sun.management.jmxremote.{key}={value}" for key, value in jmx.items()]
    kafka.nodes[0].command[1:1] = [*options, "-Djava.rmi.server.hostname=127.0.0.1"]
    kafka.start()
    topics.create(kafka, "any")
    flags = [
        "--jmx-url",
        f"service:jmx:rmi:///jndi/rmi://127.0.0.1:{port}/jmxrmi",
        "--one-time",
        "true",
    ]
    flags += [
        "--object-name",
        "kafka.server:*",
        "--object-name",
        "kafka.controller:*",
        "--report-format",
        "properties",
    ]
    beans = agent.tool("jmx", *flags).checked()
    # The JMX exporter's two usual rules.
    parts = re.findall(r"(?m)^(\S+):type=(\w+),name=(\w+):Value=", beans)
    parts += re.findall(r"(?m)^(\S+):type=([\w-]+):([\w-]+)=", beans)
    kafkas = {re.sub(r"\W", "_", "_".join(names)).lower() for names in parts}

    cluster, sites = watched
    ours = {
        name.partition("{")[0]
        for name in sites[cluster.leader()].metrics()
        if name.startswith("kafka_")
    }
    assert len(ours) > 35 and ours - kafkas == set()


def test_alerts_fire_on_what_they_name():
    run(PROMETHEUS / "promtool", "check", "rules", ALERTS).checked()
    run(
        PROMETHEUS / "promtool", "test", "rules", ROOT / "tests" / "cluster" / "alert_cases.yml"
    ).checked()


def test_prometheus_has_what_the_alerts_and_the_dashboard_ask_for_and_sees_flapping(
    watched, tmp_path
):
    cluster, sites = watched
    site = Site(free_ports(1)[0])
    scrapes = [
        {
            "job_name": "keelson",
            "static_configs": [{"targets": [s.address for s in sites.values()]}],
        }
    ]
    timers = {"scrape_interval": "250ms", "evaluation_interval": "250ms"}
    (config := tmp_path / "prometheus.yml").write_text(
        json.dumps({"global": timers, "rule_files": [str(ALERTS)], "scrape_configs": scrapes})
    )
    flags = [
        f"--config.file={config}",
        f"--storage.tsdb.path={tmp_path / 'series'}",
        f"--web.listen-address={site.address}",
    ]
    prometheus = Process(
        "prometheus", [PROMETHEUS / "prometheus", *flags], tmp_path / "prometheus.log"
    )

    def query(expression):
        prometheus.check_alive()
        status, body = site.get(f"/api/v1/query?query={urllib.parse.quote(expression)}")
        assert status in (0, 200, 503), body
        return json.loads(body)["data"]["result"] if status == 200 else []

    with contextlib.ExitStack() as stack:
        prometheus.start()
        stack.callback(prometheus.kill)
        wait_for(
            "scrapes",
            lambda: query("sum(keelson_ready) == 3 and count(count_over_time(up[1m]) > 4) == 3"),
            60,
        )
        used = set(
            re.findall(r"\b(?:kafka|keelson)_\w+", ALERTS.read_text() + DASHBOARD.read_text())
        )
        assert len(used) > 15 and [name for name in used if not query(name)] == []
        for panel in json.loads(DASHBOARD.read_text())["panels"]:
            for target in panel["targets"]:
                assert query(
                    target["expr"].replace("$job", "keelson").replace("$__rate_interval", "1m")
                ), target

        flapping = 'ALERTS{alertname="KeelsonLeaderFlapping", alertstate="firing"}'
        assert not query(flapping)
        for _ in range(4):
            fail_over(cluster)
            cluster.start()
        wait_for("the alert", lambda: query(flapping))


def test_page_follows_a_failover(watched, tmp_path):
    cluster, sites = watched
    topics.create(cluster, "orders", partitions=12, replicas=3)
    host = cluster.followers()[0]
    with Browser(tmp_path) as browser:
        browser.open(f"http://{sites[host].address}/")
        old = cluster.leader()
        wait_for("the page", lambda: "can lose 1 more" in browser.text("#verdict"))
        assert browser.text("#quorum g.lead") == f"{old.id}leader"

        fail_over(cluster)
        wait_for("the failover to show", lambda: browser.text("#quorum g.bad") == f"{old.id}down")
        wait_for("the fencing to show", lambda: "fenced" in browser.text("#brokers"))
        assert browser.text("#quorum g.lead") == f"{cluster.leader().id}leader"
        assert f"leader {old.id} refused connections" in browser.text("#elections tr")
        assert (
            "<img src=x" in browser.text("#brokers")
            and browser.evaluate("document.images.length") == 0
        )
        browser.screenshot(tmp_path / "page.png")

        host.kill()
        wait_for("the page to notice", lambda: "does not answer" in browser.text("#verdict"))
        assert not [
            event for event in browser.events if event["method"] == "Runtime.exceptionThrown"
        ]
        asked = {
            event["params"]["request"]["url"]
            for event in browser.events
            if event["method"] == "Network.requestWillBeSent"
        }
        assert asked - {"data:,"} == {
            f"http://{sites[host].address}/{path}" for path in ("", "page.json")
        }
