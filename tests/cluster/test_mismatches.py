"""Each way in which settings keep a caller out is named, with a remedy that lets it in."""

import itertools
import json

import pytest

from tests.cluster.harness.certificates import Authority, Format
from tests.cluster.harness.cluster import Cluster, addresses
from tests.cluster.harness.credentials import Login
from tests.cluster.harness.endpoint import CONTROLLERS
from tests.cluster.harness.node import Kind, write_properties
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.security import sasl_ssl
from tests.cluster.harness.waiting import wait_for

pytestmark = pytest.mark.keelson_only

PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
ADMIN, STRANGER = (Login("PLAIN", user, f"{user}-secret") for user in ("admin", "stranger"))
WRONG_PASSWORD = Login("PLAIN", "admin", "guess").client_settings()
# What waiting for a node would end in, or would be blamed on.
WRONG_WORDS = ("gave up", "stopping", "no leader", "no_leader", "majority")
QUORUM = ("metadata-quorum", "describe", "--status")


class Doors:
    """A controller with a listener for each protocol."""

    def __init__(self, cluster, authority):
        self.cluster, self.authority = cluster, authority
        [self.node] = cluster.controllers
        *ports, self.closed_port = free_ports(4)
        self.ports = dict(zip(PROTOCOLS, [*ports, self.node.port], strict=True))
        names = dict(zip(PROTOCOLS, ("OPEN", "MUTUAL", "LOGIN", "CONTROLLER"), strict=True))
        self.node.configure(
            {
                "listeners": ",".join(f"{names[p]}://127.0.0.1:{self.ports[p]}" for p in names),
                "controller.listener.names": ",".join(reversed(names.values())),
                "listener.security.protocol.map": ",".join(f"{names[p]}:{p}" for p in names),
                "security.inter.broker.protocol": None,
                "ssl.client.auth": "required",
                "listener.name.controller.ssl.enabled.protocols": "TLSv1.3",
                "ssl.principal.mapping.rules": "RULE:CN=(.*),O=Tests/$1/",
                "super.users": "User:node;User:admin;User:ANONYMOUS",
            }
        )
        cluster.start()
        wait_for("the controller to register", lambda: self.node.members(CONTROLLERS))
        self.sound = authority.issue("admin").key_store(Format.PEM) | ADMIN.client_settings()
        self.sound |= authority.trust_store(Format.PEM)
        self.other = Authority(cluster.folder / "other")

    def run(self, command, listener, changes):
        """One of the controllers that it is given is down."""
        settings = self.sound | {"security.protocol": listener} | changes
        bootstrap = f"127.0.0.1:{self.ports[listener]},127.0.0.1:{self.closed_port}"
        return run_with(self.cluster, command, bootstrap, settings)


def run_with(cluster, command, bootstrap, settings):
    given = {key: value for key, value in settings.items() if value is not None}
    file = write_properties(cluster.folder / "caller.properties", given)
    flags = ("--bootstrap-controller", bootstrap, "--command-config", file)
    name, *rest = command
    return keelson(name, *rest, *flags) if name == "cluster" else keelson(name, *flags, *rest)


@pytest.fixture(scope="module")
def open_doors(tmp_path_factory, agent):
    folder = tmp_path_factory.mktemp("doors")
    authority = Authority(folder / "authority")
    security = sasl_ssl(authority)
    with (
        Cluster(folder / "ours", agent, [Kind.KEELSON], security=security) as ours,
        Cluster(folder / "kafka", agent, [Kind.KAFKA], security=security) as kafkas,
    ):
        yield {Kind.KEELSON: Doors(ours, authority), Kind.KAFKA: Doors(kafkas, authority)}


@pytest.fixture
def doors(open_doors, oversee):
    oversee(open_doors[Kind.KEELSON].cluster)
    return open_doors[Kind.KEELSON]


def assert_names(output, *words):
    text = output.stdout + output.stderr
    assert output.status != 0 and all(word in text for word in words), text
    assert not any(word in text for word in WRONG_WORDS), text


def cause_of(protocol, listener):
    if ("SSL" in protocol) != ("SSL" in listener):
        return "does not speak TLS" if "SSL" in protocol else "seems to speak TLS"
    return "does not use SASL" if "SASL" in protocol else 'requires a SASL login, by "PLAIN"'


@pytest.mark.parametrize("peer", Kind)
@pytest.mark.parametrize(("protocol", "listener"), list(itertools.permutations(PROTOCOLS, 2)))
def test_another_protocol(open_doors, peer, protocol, listener):
    output = open_doors[peer].run(QUORUM, listener, {"security.protocol": protocol})
    assert_names(output, cause_of(protocol, listener), "security.protocol")
    assert "LeaderId" in open_doors[peer].run(QUORUM, listener, {}).checked()


# The listener, what is wrong, and the cause. The remedy must name the first setting that is wrong.
FAULTS = {
    "password": (
        "SASL_SSL",
        lambda it: {"sasl.jaas.config": WRONG_PASSWORD["sasl.jaas.config"]},
        "user or password",
    ),
    "mechanism": (
        "SASL_PLAINTEXT",
        lambda it: Login("SCRAM-SHA-256", "admin", "admin-secret").client_settings(),
        'takes only "PLAIN"',
    ),
    "version": ("SASL_SSL", lambda it: {"ssl.enabled.protocols": "TLSv1.2"}, "no version or suite"),
    "our trust": (
        "SSL",
        lambda it: {"ssl.truststore.location": it.other.root},
        "authority is unknown",
    ),
    "its trust": (
        "SSL",
        lambda it: {"ssl.keystore.location": pem_of(it.other.issue("admin"))},
        "our certificate",
    ),
    "use": (
        "SSL",
        lambda it: {"ssl.keystore.location": pem_of(it.authority.issue("web", use="serverAuth"))},
        "does not accept our certificate",
    ),
    "no certificate": ("SSL", lambda it: {"ssl.keystore.location": None}, "requires a certificate"),
    "no certificate in TLS 1.2": (
        "SSL",
        lambda it: {"ssl.keystore.location": None, "ssl.enabled.protocols": "TLSv1.2"},
        "requires a certificate",
    ),
}


def pem_of(identity):
    return identity.key_store(Format.PEM)["ssl.keystore.location"]


@pytest.mark.parametrize("peer", Kind)
@pytest.mark.parametrize("fault", FAULTS)
def test_another_fault(open_doors, peer, fault):
    listener, spoil, cause = FAULTS[fault]
    doors = open_doors[peer]
    changes = spoil(doors)
    assert_names(doors.run(QUORUM, listener, changes), cause, next(iter(changes)))
    assert "LeaderId" in doors.run(QUORUM, listener, {}).checked()


@pytest.mark.parametrize("peer", Kind)
def test_a_certificate_that_no_rule_maps(open_doors, peer):
    doors = open_doors[peer]
    odd = doors.authority.issue("odd", "/CN=admin").key_store(Format.PEM)
    assert_names(doors.run(QUORUM, "SSL", odd), "ssl.principal.mapping.rules")


def commands(folder):
    return [
        QUORUM,
        ("status",),
        ("status", "--json"),
        ("backup", "--output", folder / "backup"),
        ("cluster", "cluster-id"),
        ("cluster", "list-endpoints"),
        ("cluster", "unregister", "--id", "7"),
        ("features", "upgrade", "--feature", "group.version=1"),
        ("topics", "--list"),
        ("topics", "--create", "--topic", "new"),
        ("configs", "--describe", "--entity-type", "brokers", "--entity-name", "1"),
        ("configs", "--alter", "--client", "x", "--add-config", "producer_byte_rate=1"),
        ("acls", "--list"),
        ("reassign-partitions", "--list"),
        ("leader-election", "--election-type", "preferred", "--all-topic-partitions"),
    ]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (WRONG_PASSWORD, ["user or password"]),
        ({"security.protocol": "SASL_PLAINTEXT"}, ["seems to speak TLS"]),
        ({"security.protocol": "SSL"}, ["requires a SASL login"]),
        (STRANGER.client_settings(), ["right", "--command-config"]),
    ],
    ids=["password", "TLS", "login", "rights"],
)
def test_every_command_names_the_cause(doors, tmp_path, changes, words):
    for command in commands(tmp_path):
        assert_names(doors.run(command, "SASL_SSL", changes), *words)


def test_status_does_not_judge_a_cluster_that_keeps_it_out(doors):
    for changes in (WRONG_PASSWORD, STRANGER.client_settings()):
        output = doors.run(("status", "--json"), "SASL_SSL", changes)
        report = json.loads(output.stdout)
        assert (output.status, report["health"]) == (3, "unknown")
        assert [problem["kind"] for problem in report["problems"]] == ["refused"]


def test_a_node_logs_the_cause(doors):
    def towards(listener, protocol, changes):
        return {
            "controller.quorum.voters": f"1@127.0.0.1:{doors.ports[listener]}",
            "listener.security.protocol.map": f"CONTROLLER:{protocol},SASL_SSL:SASL_SSL",
            **{f"listener.name.controller.{key}": value for key, value in changes.items()},
        }

    login = {"plain.sasl.jaas.config": ADMIN.jaas()}
    sound = login | {key: value for key, value in doors.sound.items() if key.startswith("ssl")}
    wrong = {"plain.sasl.jaas.config": WRONG_PASSWORD["sasl.jaas.config"]}
    cases = [
        *(
            (listener, protocol, {}, cause_of(protocol, listener))
            for protocol, listener in [
                ("PLAINTEXT", "SSL"),
                ("SSL", "PLAINTEXT"),
                ("SSL", "SASL_SSL"),
                ("SASL_SSL", "SSL"),
            ]
        ),
        ("SASL_SSL", "SASL_SSL", wrong, "user or password"),
        ("SSL", "SSL", {"ssl.keystore.location": pem_of(doors.other.issue("node"))}, "not trust"),
    ]
    nodes = [doors.cluster.add_broker(kind=Kind.KEELSON) for _ in cases]
    for node, (listener, protocol, changes, _) in zip(nodes, cases, strict=True):
        node.configure(towards(listener, protocol, sound | changes))
        node.start()
    for node, (listener, _, _, cause) in zip(nodes, cases, strict=True):
        wait_for("a report", lambda: "Waiting for" in node.log())  # noqa: B023
        assert cause in node.log() and "stopping" not in node.log()
        node.kill()
        node.configure(towards(listener, listener, sound))
        node.start()
    for node in nodes:
        wait_for("a registration", lambda: "Registered as broker" in node.log())  # noqa: B023
        node.kill()


@pytest.fixture
def pair(make_quorum, authority):
    """Each controller has another password for the user `own`."""
    users = 'user_admin="admin-secret" user_stranger="stranger-secret"'
    key = "listener.name.controller.plain.sasl.jaas.config"
    cluster = make_quorum(2, security=sasl_ssl(authority), settings={key: ADMIN.jaas(users)})
    for node in cluster.controllers:
        node.configure({key: ADMIN.jaas(f'{users} user_own="secret-{node.id}"')})
        node.configure({"super.users": "User:admin;User:own"})
    cluster.start()
    wait_for("registrations", lambda: len(cluster.followers()[0].members(CONTROLLERS)) == 2)
    return cluster


def test_a_follower_that_may_not_name_the_leader_says_so(pair):
    settings = pair.security.client_settings() | STRANGER.client_settings()
    follower = pair.followers()[0].address

    def grant(operation):
        flags = ("--add", "--cluster", "--allow-principal", "User:stranger", "--operation")
        admin = pair.security.client_settings()
        run_with(pair, ("acls", *flags, operation), follower, admin).checked()
        pair.write("after the ACL")
        pair.wait_until_caught_up()

    assert_names(run_with(pair, QUORUM, follower, settings), "keelson acls --add")
    grant("Describe")
    replication = ("metadata-quorum", "describe", "--replication")
    assert_names(run_with(pair, replication, follower, settings), "name them all", "Alter")
    run_with(pair, replication, addresses(pair.controllers), settings).checked()
    grant("Alter")
    run_with(pair, QUORUM, follower, settings).checked()


def test_a_leader_that_turns_us_away_is_not_called_missing(pair):
    leader, [follower] = pair.leader(), pair.followers()
    login = Login("PLAIN", "own", f"secret-{follower.id}")
    settings = pair.security.client_settings() | login.client_settings()
    output = run_with(pair, QUORUM, follower.address, settings)
    assert_names(output, f"the active controller at {leader.address}", "user or password")
