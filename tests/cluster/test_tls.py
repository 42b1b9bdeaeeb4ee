"""Stores, principals, host names and renewals."""

import select
import shutil
import ssl
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.cluster.harness.certificates import KEY_PASSWORD, STORE_PASSWORD, Authority, Format
from tests.cluster.harness.credentials import Credentials, tls
from tests.cluster.harness.endpoint import Endpoint
from tests.cluster.harness.node import Kind, write_properties
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.security import mutual_tls
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import Connection

pytestmark = pytest.mark.keelson_only


@pytest.fixture
def secure_quorum(make_quorum, authority):
    security = mutual_tls(authority, Format.PEM)
    return lambda size, **options: make_quorum(size, security=security, **options)


def describe(node, file):
    flags = ["--bootstrap-controller", node.address, "--command-config", file]
    return keelson("metadata-quorum", *flags, "describe", "--status")


@pytest.mark.parametrize("form", Format)
def test_each_kind_of_store_serves_both_ends(make_quorum, authority, tmp_path, form):
    cluster = make_quorum(2, security=mutual_tls(authority, form))
    cluster.start()
    node = cluster.write("over TLS")
    client = authority.issue("own", "/O=Tests/CN=admin").key_store(form)
    client |= authority.trust_store(form) | {"security.protocol": "ssl"}
    assert "LeaderId" in describe(node, write_properties(tmp_path / "client", client)).checked()
    assert "LeaderId" in describe(node, node.config).checked()


@pytest.mark.parametrize("form", [Format.JKS, Format.OPENSSL_PKCS12, Format.ENCRYPTED_PEM])
def test_a_bad_store_is_named_and_no_password_is(secure_quorum, authority, tmp_path, form):
    [node] = secure_quorum(1).controllers
    sound = authority.issue("own").key_store(form)
    whole = sound["ssl.keystore.location"].read_bytes()
    (tmp_path / "short").write_bytes(whole[:-100])
    cases = [
        ({"ssl.keystore.password": "bad secret", "ssl.key.password": "bad secret"}, "password"),
        ({"ssl.keystore.location": tmp_path / "absent"}, "cannot read"),
        ({"ssl.keystore.location": tmp_path / "short"}, ""),
        ({"ssl.keystore.location": authority.root}, "no private key"),
        (authority.issue("old", days=-1).key_store(Format.PEM), "expired on"),
    ]
    for change, cause in cases:
        node.configure(sound | change)
        output = keelson("start", node.config)
        [line] = output.stderr.splitlines()
        assert output.status == 1
        assert f"{node.config}:" in line and "ssl.keystore.location: " in line and cause in line
        assert not any(word in line for word in ("bad secret", STORE_PASSWORD, KEY_PASSWORD))


def test_principals_are_spelled_as_kafka_spells_them(make_cluster, authority):
    subjects = [
        "/DC=org/DC=example/C=DE/ST=Bayern/L=München/O=Acme, Inc./OU=R\\+D/CN=Éva",
        "/emailAddress=ann@example.org/serialNumber=12/street=Main St/UID=ann/CN=Ann",
        '/O=a=b;c<d>/OU=#1 "x" \\\\/CN= padded ',
        "/O=Acme/CN=two+OU=values",
    ]
    identities = [authority.issue(f"user-{n}", subject) for n, subject in enumerate(subjects)]
    security = mutual_tls(authority, Format.PEM)
    rules = r"RULE:^CN=(?!Ann)([^,]*),OU=(.*?),O=.*$/$1@$2\\/$3/L, RULE:(.*Ann.*)/$1!/U, DEFAULT"

    def names_by(kind):
        cluster = make_cluster([kind], security=security)
        [node], [mapped] = cluster.controllers, free_ports(1)
        node.configure(
            {
                "listeners": f"CONTROLLER://{node.address},MAPPED://127.0.0.1:{mapped}",
                "controller.listener.names": "CONTROLLER,MAPPED",
                "listener.security.protocol.map": "CONTROLLER:SSL,MAPPED:SSL",
                "security.inter.broker.protocol": None,
                "authorizer.class.name": None,
                "ssl.principal.mapping.rules": None,
                "listener.name.mapped.ssl.principal.mapping.rules": rules,
                "delegation.token.secret.key": "secret",
            }
        )
        cluster.start()
        cluster.write("ready")
        callers = [
            Endpoint(port, Credentials(tls(authority, identity)))
            for port in (node.port, mapped)
            for identity in identities
        ]
        return [caller.ask("CreateDelegationToken", {})["principal_name"] for caller in callers]

    names = names_by(Kind.KAFKA)
    assert names[0].startswith("CN=Éva,OU=R\\+D,O=Acme\\, Inc.,")
    assert names[4].startswith("éva@")
    assert names_by(Kind.KEELSON) == names


@pytest.mark.parametrize(
    ("settings", "versions"),
    [
        ({}, {"TLSv1.2", "TLSv1.3"}),
        ({"ssl.enabled.protocols": "TLSv1.3"}, {"TLSv1.3"}),
        ({"ssl.cipher.suites": "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,NEWER"}, {"TLSv1.2"}),
    ],
)
def test_only_the_chosen_versions_are_spoken(secure_quorum, settings, versions):
    cluster = secure_quorum(1, settings=settings)
    cluster.start()
    node = cluster.leader()
    for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
        node.credentials.tls.minimum_version = node.credentials.tls.maximum_version = version
        assert node.commits("x" * 30_000) == (version.name.replace("_", ".") in versions)


def test_a_peer_with_another_hosts_certificate_is_named_and_can_be_allowed(
    secure_quorum, authority
):
    elsewhere = authority.issue("far", "/O=Tests/CN=node", hosts="DNS:elsewhere.example")
    cluster = secure_quorum(2, settings=elsewhere.key_store(Format.PEM))
    first, _ = cluster.controllers
    for node in cluster.controllers:
        node.start()
    wait_for("the cause", lambda: "ssl.endpoint.identification.algorithm" in first.log())
    assert "Leading" not in first.log()
    for node in cluster.controllers:
        node.kill()
        node.configure({"ssl.endpoint.identification.algorithm": ""})
        node.start()
    wait_for("an election", lambda: any("Leading" in node.log() for node in cluster.controllers))


def test_an_advertised_host_that_the_certificate_lacks_is_named_beforehand(secure_quorum):
    node, _ = secure_quorum(2).controllers
    assert "warning" not in keelson("check-config", node.config).checked()
    node.configure({"advertised.listeners": f"CONTROLLER://elsewhere.example:{node.port}"})
    output = keelson("check-config", node.config).checked()
    assert '"elsewhere.example", but its certificate' in output


def test_a_client_without_a_certificate_is_told_where_to_give_one(
    secure_quorum, authority, tmp_path
):
    cluster = secure_quorum(1)
    cluster.start()
    settings = {"security.protocol": "SSL"} | authority.trust_store(Format.PEM)
    output = describe(cluster.leader(), write_properties(tmp_path / "client", settings))
    assert output.status == 1 and "ssl.keystore.location" in output.stderr


def serial_of(node):
    with node.connect() as connection:
        return connection.socket.getpeercert()["serialNumber"]


def test_the_whole_quorum_moves_to_a_new_authority_without_a_restart(
    secure_quorum, authority, tmp_path
):
    cluster = secure_quorum(3)
    cluster.start()
    settings = cluster.security.node
    key_store, trust_store = settings["ssl.keystore.location"], settings["ssl.truststore.location"]
    newer = Authority(tmp_path / "newer")
    renewed = newer.issue("node")

    def replace(file, text, outcome):
        before = [node.log().count(outcome) for node in cluster.controllers]
        Path(shutil.copy(file, tmp_path / "next")).write_text(text)
        (tmp_path / "next").replace(file)
        for node, count in zip(cluster.controllers, before, strict=True):
            wait_for(outcome, lambda: node.log().count(outcome) > count)  # noqa: B023

    serial = serial_of(cluster.leader())
    mismatched = renewed.key.read_text() + authority.issue("other").chain.read_text()
    replace(key_store, mismatched, "no certificate for its private key")
    replace(key_store, authority.issue("old", days=-1).pem(), "expired")
    replace(key_store, authority.issue("server", use="serverAuth").pem(), "with clientAuth")
    replace(key_store, authority.issue("client", use="clientAuth").pem(), "with serverAuth")
    replace(key_store, authority.issue("far", hosts="DNS:far").pem(), 'not for "127.0.0.1"')
    replace(key_store, renewed.pem(), "does not vouch")
    assert serial_of(cluster.leader()) == serial

    replace(trust_store, trust_store.read_text() + newer.root.read_text(), "taken up")
    replace(trust_store, newer.root.read_text(), "taken up")
    assert not cluster.controllers[0].answers()
    for node in cluster.controllers:
        node.credentials = Credentials(tls(newer, newer.issue("admin")))
    assert serial_of(cluster.leader()) != serial

    # Each of the others must now show its new certificate to this one, and trust this one's.
    follower = cluster.followers()[0]
    follower.kill()
    cluster.start()
    cluster.leader().kill()
    cluster.write("with new certificates")


def test_a_key_that_a_provider_gives_is_renewed_too(secure_quorum, authority, tmp_path):
    def put(identity):
        shutil.copy(identity.key, tmp_path / "tls.key")
        shutil.copy(identity.chain, tmp_path / "tls.crt")

    put(authority.issue("first"))
    provider = "org.apache.kafka.common.config.provider.DirectoryConfigProvider"
    settings = {
        "config.providers": "dir",
        "config.providers.dir.class": provider,
        "ssl.keystore.location": None,
        "ssl.keystore.key": f"${{dir:{tmp_path}:tls.key}}",
        "ssl.keystore.certificate.chain": f"${{dir:{tmp_path}:tls.crt}}",
    }
    cluster = secure_quorum(1, settings=settings)
    cluster.start()
    serial = serial_of(cluster.leader())
    put(authority.issue("second"))
    wait_for("the new certificate", lambda: serial_of(cluster.leader()) != serial)


def test_a_handshake_has_a_deadline(secure_quorum):
    cluster = secure_quorum(1, settings={"socket.connection.setup.timeout.ms": 1000})
    cluster.start()
    node = cluster.leader()
    with node.connect() as finished, Connection(node.port) as stalled:
        stalled.socket.sendall(b"\x16\x03\x01")
        assert stalled.socket.recv(1) == b""
        assert finished.call("ApiVersions", {}, 0)["error_code"] == 0
    assert node.log().count("socket.connection.setup.timeout.ms") == 1


def client_hello(context):
    sent = ssl.MemoryBIO()
    with pytest.raises(ssl.SSLWantReadError):
        context.wrap_bio(ssl.MemoryBIO(), sent, server_hostname="127.0.0.1").do_handshake()
    return sent.read()


def test_a_request_does_not_wait_for_a_crowd_of_handshakes(secure_quorum, authority):
    cluster = secure_quorum(1)
    cluster.start()
    node, hello = cluster.leader(), client_hello(tls(authority))
    with ExitStack() as stack, select.epoll() as answers:
        crowd = [stack.enter_context(Connection(node.port)).socket for _ in range(300)]
        regular = stack.enter_context(node.connect())
        regular.call("ApiVersions", {}, 0)

        node.pause()
        for newcomer in crowd:
            newcomer.sendall(hello)
        regular.send("ApiVersions", {}, 0)
        for waiting in [*crowd, regular.socket]:
            answers.register(waiting, select.EPOLLIN | select.EPOLLONESHOT)
        node.resume()

        order = []  # epoll keeps that in which they became ready.
        while len(order) <= len(crowd):
            ready = answers.poll(30)
            assert ready
            order += [descriptor for descriptor, _ in ready]
        assert order.index(regular.socket.fileno()) < 30
        assert {newcomer.recv(1) for newcomer in crowd} == {hello[:1]}
