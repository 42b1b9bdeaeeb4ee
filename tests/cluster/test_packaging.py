"""What is installed, and the settings that come with it, away from the checkout."""

import contextlib
import json
import os
import re
import shutil
import socket
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest
import yaml

from tests.cluster.harness.endpoint import BROKERS, Endpoint
from tests.cluster.harness.node import random_uuid
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.process import Process
from tests.cluster.harness.programs import BUILD, KEELSON, ROOT, keelson, run
from tests.cluster.harness.waiting import DEADLINE, wait_for

pytestmark = pytest.mark.keelson_only

PACKAGING = ROOT / "packaging"
AS_ORDINARY_USER = (
    ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--pdeathsig=KILL")
    if os.getuid() == 0
    else ()
)


@pytest.fixture(scope="module")
def packages():
    # Not under pytest's folder, which no other user may enter.
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o777)
        (BUILD / "install_manifest.txt").unlink(missing_ok=True)  # It may be root's.
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, timeout=300).checked()
        yield folder


@pytest.fixture(scope="module")
def prefix(packages):
    run("dpkg-deb", "--extract", *packages.glob("*.deb"), packages / "root").checked()
    return packages / "root" / "usr"


@pytest.fixture
def launch(tmp_path):
    with contextlib.ExitStack() as stack:

        def start(name, *command, **environment):
            process = Process(name, command, tmp_path / f"{name}.log")
            process.environment = environment
            process.start()
            stack.callback(process.kill)
            return process

        yield start


def check_serves_a_client(port, brokers=1):
    broker = Endpoint(port)
    wait_for("the brokers", lambda: len(broker.members(BROKERS)) == brokers)
    kcat = ("kcat", "-b", broker.address, "-t", "greetings")
    run(*kcat, "-P", stdin="hello\n").checked()
    assert run(*kcat, "-C", "-e").checked() == "hello\n"


def test_packages_and_install_hold_the_same_files(packages, prefix, tmp_path):
    def files(top):
        return {str(path.relative_to(top)) for path in top.rglob("*") if path.is_file()}

    run("cmake", "--install", BUILD, "--prefix", tmp_path / "installed").checked()
    shutil.unpack_archive(*packages.glob("*.tar.gz"), tmp_path / "unpacked")
    assert (
        files(prefix) == files(tmp_path / "installed") == files(*(tmp_path / "unpacked").iterdir())
    )
    assert [path.name for path in (prefix / "bin").iterdir()] == ["keelson"]
    assert {"share/keelson/prometheus-alerts.yml", "share/keelson/grafana-dashboard.json"} < files(
        prefix
    )
    assert "complete -o" in (prefix / "share/bash-completion/completions/keelson").read_text()
    depends = run("dpkg-deb", "--field", *packages.glob("*.deb"), "Depends").checked()
    assert all(name in depends for name in ("libssl3", "libsystemd0", "libabsl", "passwd"))


def test_every_script_name_in_the_manual_is_installed_and_runs(prefix):
    scripts = {path.name: path for path in (prefix / "libexec" / "keelson").iterdir()}
    named = set(re.findall(r"kafka-[a-z-]+\.sh", (ROOT / "docs" / "commands.md").read_text()))
    assert named and named <= set(scripts)
    assert all("For example" in run(script, "--help").checked() for script in scripts.values())


def test_dev_serves_a_client_for_an_ordinary_user(packages, prefix, launch):
    port = free_ports(7)[0]
    dev = launch(
        "dev",
        *AS_ORDINARY_USER,
        prefix / "bin" / "keelson",
        "dev",
        "--dir",
        packages / "dev",
        "--port",
        port,
    )
    wait_for("it to be ready", lambda: dev.check_alive() or "Ctrl-C" in dev.log())
    check_serves_a_client(port, brokers=3)
    assert dev.stop() == 0


@pytest.mark.parametrize("roles", [["server"], ["controller", "broker"]])
def test_sample_settings_work_and_tell_systemd(prefix, launch, tmp_path, roles):
    ports = defaultdict(lambda: free_ports(1)[0])
    cluster_id, program = random_uuid(), prefix / "bin" / "keelson"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{cluster_id}")
        systemd.settimeout(DEADLINE)
        for role in roles:
            text = (prefix / "share" / "keelson" / "config" / f"{role}.properties").read_text()
            text = re.sub(r"(?<=localhost:)\d+", lambda port: str(ports[port[0]]), text)
            (config := tmp_path / f"{role}.properties").write_text(
                text.replace("/var/lib/keelson", str(tmp_path))
            )
            flags = re.findall("--standalone", text)
            run(program, "storage", "format", "-c", config, "-t", cluster_id, *flags).checked()
            node = launch(role, program, "start", config, NOTIFY_SOCKET=f"@{cluster_id}")
            assert systemd.recv(100) == b"READY=1"
        check_serves_a_client(ports["9092"])
        assert (node.stop(), systemd.recv(100)) == (0, b"STOPPING=1")


def test_unit_is_valid_and_confined(prefix, tmp_path):
    text = (prefix / "lib" / "systemd" / "system" / "keelson.service").read_text()
    (unit := tmp_path / "keelson.service").write_text(
        text.replace("ExecStart=", f"ExecStart={prefix}/bin/")
    )
    verdict = run("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit)
    assert verdict.status == 0 and "keelson.service" not in verdict.stderr
    run("systemd-analyze", "security", "--offline=yes", "--threshold=20", unit).checked()


def test_images_command_runs_the_compose_files_cluster(launch, tmp_path):
    image = dict(
        re.findall(r"(?m)^(ENV|ENTRYPOINT|CMD) (.*)", (PACKAGING / "Containerfile").read_text())
    )
    program, *arguments = json.loads(image["ENTRYPOINT"]) + json.loads(image["CMD"])
    services = yaml.safe_load((PACKAGING / "compose.yaml").read_text())["services"]
    # Each container's port becomes one on loopback.
    ports = defaultdict(lambda: free_ports(1)[0])

    def on_loopback(value, name, service):
        published, inner = service["ports"][0].rsplit(":", 1)
        value = re.sub(r"\$\{\w+:-(.*)\}", r"\1", str(value))
        value = value.replace(published, f"{name}:{inner}").replace("://:", f"://{name}:")
        value = value.replace(service["volumes"][0].split(":")[1], str(tmp_path / name))
        return re.sub(r"keelson-\d:\d+", lambda address: f"127.0.0.1:{ports[address[0]]}", value)

    def up(name):
        service = services[name]
        settings = dict([image["ENV"].split("=")]) | service["environment"]
        environment = {key: on_loopback(value, name, service) for key, value in settings.items()}
        return launch(name, KEELSON.with_name(program), *arguments, **environment)

    whole, wiped, stale = map(up, services)
    check_serves_a_client(ports["keelson-1:9092"], brokers=3)
    assert all((tmp_path / name / "data" / "greetings-0").is_dir() for name in services)

    # One volume is lost while the only node that is up with it has missed a topic.
    stale.stop()
    controllers = ",".join(f"127.0.0.1:{ports[f'{name}:9093']}" for name in services)
    topics = ("topics", "--bootstrap-controller", controllers)
    keelson(*topics, "--create", "--topic", "precious", "--replication-factor", 2).checked()
    whole.stop()
    wiped.kill()
    shutil.rmtree(tmp_path / wiped.name)
    for node in (wiped, stale):
        node.start()
    wait_for("it to abstain", lambda: "its disk is newer than the cluster" in wiped.log())
    whole.start()
    broker = Endpoint(ports[f"{wiped.name}:9092"])
    wait_for("its broker", lambda: broker.members(BROKERS))
    assert "precious" in keelson(*topics, "--list").checked()
    assert run("kcat", "-b", broker.address, "-t", "greetings", "-C", "-e").checked() == "hello\n"
