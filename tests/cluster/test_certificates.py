"""Our verdict on a certificate is that of the JDK, as Kafka configures it."""

import json
import socket
import ssl
import subprocess
from contextlib import suppress
from dataclasses import replace

import pytest

from tests.cluster import chain_shapes
from tests.cluster.chain_shapes import LEAF, ROOT, SIGNER, plain
from tests.cluster.harness.credentials import Credentials
from tests.cluster.harness.endpoint import Endpoint
from tests.cluster.harness.mint import Mint
from tests.cluster.harness.node import write_properties
from tests.cluster.harness.programs import KEELSON, Output, keelson
from tests.cluster.harness.waiting import DEADLINE, wait_for

pytestmark = pytest.mark.keelson_only

CHAINS = chain_shapes.chains()
RSA_LEAF = replace(LEAF, key="RSA:2048:b")  # It suits every suite that a shape names.


@pytest.fixture(scope="module")
def mint(tmp_path_factory):
    return Mint(tmp_path_factory.mktemp("mint"))


def trust_store(mint, certificates):
    return {"ssl.truststore.type": "PEM", "ssl.truststore.location": str(mint.pem(certificates))}


def key_store(mint, chain):
    file = mint.pem(chain, chain[0].key)
    return {"ssl.keystore.type": "PEM", "ssl.keystore.location": str(file)}


def client_settings(mint, shape):
    terms = {"ssl.enabled.protocols": shape.version, "ssl.cipher.suites": shape.suite}
    return trust_store(mint, shape.trusted) | terms


def ask_the_jdk(agent, mint, shapes, server_settings=None):
    """Why it refuses each, or None. With a server's settings, the chains are its clients'."""
    trials = [
        {
            "settings": server_settings | {"ssl.enabled.protocols": shape.version}
            if server_settings
            else client_settings(mint, shape),
            "host": None if server_settings else shape.host,
            "key": str(mint.key(shape.chain[0].key)),
            "chain": str(mint.pem(shape.chain)),
        }
        for shape in shapes.values()
    ]
    reply = agent.call("tool", jars=None, main="Handshakes", arguments=[], stdin=json.dumps(trials))
    return dict(zip(shapes, json.loads(Output(**reply).checked()), strict=True))


def assert_agreement(objections, accepts):
    refused = sum(objection is not None for objection in objections.values())
    assert 0.2 < refused / len(objections) < 0.8, objections
    differences = [
        f"{name}: the JDK says {objection or 'yes'}"
        for name, objection in objections.items()
        if accepts(name) != (objection is None)
    ]
    assert not differences, "\n".join(differences)


def showing(mint, shape, protocol):
    """It shows the chain as it is, and judges nothing."""
    context = ssl.SSLContext(protocol)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_ciphers("ALL:@SECLEVEL=0")
    context.maximum_version = ssl.TLSVersion[shape.version.replace(".", "_")]
    context.load_cert_chain(mint.pem(shape.chain), mint.key(shape.chain[0].key))
    return context


@pytest.fixture(scope="module")
def as_servers(agent, mint):
    return ask_the_jdk(agent, mint, CHAINS)


def test_a_servers_chain(as_servers, mint, tmp_path):
    def accepts(name):
        shape = CHAINS[name]
        settings = client_settings(mint, shape) | {"security.protocol": "SSL"}
        command = [KEELSON, "metadata-quorum", "--bootstrap-controller", f"{shape.host}:{port}"]
        command += ["--command-config", write_properties(tmp_path / "client", settings)]
        context = showing(mint, shape, ssl.PROTOCOL_TLS_SERVER)
        with subprocess.Popen([*command, "describe", "--status"], stderr=subprocess.DEVNULL) as it:
            try:
                peer, _ = listener.accept()
                with suppress(ssl.SSLError), context.wrap_socket(peer, server_side=True) as secured:
                    has_asked = bool(secured.recv(1))
                    it.kill()  # Before it can dial again.
                    return has_asked
                return False
            finally:
                it.kill()

    assert as_servers["new of two roots without key ids"] is None
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(DEADLINE)
        port = listener.getsockname()[1]
        assert_agreement(as_servers, accepts)


@pytest.fixture
def node(make_quorum, mint):
    """It requires a client's certificate, and is not yet started."""
    [node] = make_quorum(1).controllers
    terms = {"listener.security.protocol.map": "CONTROLLER:SSL", "ssl.client.auth": "required"}
    node.configure(terms | key_store(mint, [LEAF, SIGNER]) | trust_store(mint, [ROOT]))
    return node


def answers(node, mint, shape):
    credentials = Credentials(showing(mint, shape, ssl.PROTOCOL_TLS_CLIENT))
    return Endpoint(node.port, credentials).ask("ApiVersions", {}) is not None


def test_a_clients_chain(agent, mint, node):
    # Shapes that must not share an authority give theirs different names.
    trusted = dict.fromkeys(each for shape in CHAINS.values() for each in shape.trusted)
    stores = key_store(mint, [LEAF, SIGNER]) | trust_store(mint, trusted)
    node.configure(stores)
    node.start()
    objections = ask_the_jdk(agent, mint, CHAINS, stores)
    wait_for("the node", lambda: answers(node, mint, plain(LEAF)))
    assert_agreement(objections, lambda name: answers(node, mint, CHAINS[name]))


def passes_check_config(node, mint, shape):
    host = f"[{shape.host}]" if ":" in shape.host else shape.host
    node.configure(key_store(mint, shape.chain) | trust_store(mint, shape.trusted))
    node.configure({"controller.quorum.voters": f"1@{host}:{node.port}"})
    node.configure({"advertised.listeners": f"CONTROLLER://{host}:{node.port}"})
    return "ssl.keystore.location" not in keelson("check-config", node.config).stdout


def test_host_names(agent, mint, node):
    shapes = dict(chain_shapes.host_names())
    objections = ask_the_jdk(agent, mint, shapes)
    assert objections["DNS:*.kafka-headless for kafka-0.kafka-headless"] is None
    assert_agreement(objections, lambda name: passes_check_config(node, mint, shapes[name]))


def test_check_config_foretells_the_verdict_of_peers(as_servers, mint, node):
    node.configure({"ssl.client.auth": None})
    # A node sends its chain in order, and leaves out what is no part of it.
    objections = {
        name: as_servers[name]
        for name, shape in CHAINS.items()
        if shape.chain == chain_shapes.lineage(shape.chain[0])[: len(shape.chain)]
        and shape.version == "TLSv1.3"
        and " where " not in name
    }
    assert_agreement(objections, lambda name: passes_check_config(node, mint, CHAINS[name]))


def test_a_node_takes_up_a_certificate_from_a_renewed_authority(mint, node):
    old, new = (
        CHAINS[f"{age} of two roots without key ids, above a signer"] for age in ("old", "new")
    )
    store = mint.pem(old.chain, LEAF.key)
    node.configure({"ssl.keystore.location": store} | trust_store(mint, old.trusted))
    node.start()
    wait_for("the node", lambda: answers(node, mint, old))
    mint.pem(new.chain, LEAF.key).replace(store)
    wait_for("the renewal", lambda: "certificates" in node.log())
    assert "taken up" in node.log()
    assert answers(node, mint, new)
