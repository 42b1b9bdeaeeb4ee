"""Every API, against every kind of caller that must be turned away."""

import pytest

from tests.cluster.guarded import (
    CLUSTER_APIS,
    HANDSHAKES,
    SETTINGS,
    TOPIC_CONFIGS,
    Guarded,
    new_topics,
    served_by,
)
from tests.cluster.harness.certificates import Authority
from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.credentials import Credentials, Login, tls
from tests.cluster.harness.endpoint import CONTROLLERS, Endpoint
from tests.cluster.harness.errors import (
    CLUSTER_DENIED,
    TOKEN_DENIED,
    TOKEN_OWNER_MISMATCH,
    TOPIC_DENIED,
    errors_in,
)
from tests.cluster.harness.node import Kind
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.security import sasl_ssl
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import CLOSED

pytestmark = pytest.mark.keelson_only

SCRAM = "SCRAM-SHA-256"
DENIALS = {CLUSTER_DENIED, TOPIC_DENIED, TOKEN_OWNER_MISMATCH, TOKEN_DENIED}


class Fortress(Guarded):
    """It has a SASL_SSL listener, and a second with mutual TLS."""

    def __init__(self, cluster, authority):
        super().__init__(cluster)
        self.authority = authority
        [self.tls_port] = free_ports(1)
        self.node.configure(
            {
                "listeners": f"CONTROLLER://{self.node.address},MUTUAL://127.0.0.1:{self.tls_port}",
                "controller.listener.names": "CONTROLLER,MUTUAL",
                "listener.security.protocol.map": "CONTROLLER:SASL_SSL,MUTUAL:SSL",
                "ssl.client.auth": "required",
                "ssl.principal.mapping.rules": "RULE:CN=(.*),O=Tests/$1/",
                "sasl.enabled.mechanisms": f"PLAIN,{SCRAM}",
                "allow.everyone.if.no.acl.found": "false",
                "delegation.token.secret.key": "token-secret",
                "connection.failed.authentication.delay.ms": 0,
            }
        )
        cluster.start()
        wait_for("the controller to register", lambda: self.node.members(CONTROLLERS))
        self.add_broker()
        for topic in ("kept", "doomed"):
            self.create(topic)
        self.requests = requests(self.node.ask("CreateDelegationToken", {})["hmac"])

    def by_login(self, mechanism, user, password):
        login = Login(mechanism, user, password)
        return Endpoint(self.node.port, Credentials(tls(self.authority), login))

    def by_certificate(self, identity):
        return Endpoint(self.tls_port, Credentials(tls(self.authority, identity)))


def requests(token):
    topic = {"resource_type": TOPIC_CONFIGS, "resource_name": "kept"}
    change = {"resources": [topic | {"configs": [{"name": "retention.ms", "value": "1"}]}]}
    owner = {"owner_principal_type": "User", "owner_principal_name": "admin"}
    return {api: request for group in CLUSTER_APIS.values() for api, request in group.items()} | {
        "CreateTopics": new_topics("new"),
        "DeleteTopics": {"topics": [{"name": "doomed"}]},
        "CreatePartitions": {"topics": [{"name": "kept", "count": 2}]},
        "DescribeConfigs": {"resources": [topic]},
        "AlterConfigs": change,
        "IncrementalAlterConfigs": change,
        "DescribeUserScramCredentials": {},
        "CreateDelegationToken": owner,
        "DescribeDelegationToken": {},
        "RenewDelegationToken": {"hmac": token},
        "ExpireDelegationToken": {"hmac": token, "expiry_time_period_ms": 3_600_000},
    }


@pytest.fixture(scope="module")
def running(tmp_path_factory, agent):
    folder = tmp_path_factory.mktemp("refusals")
    authority = Authority(folder / "authority")
    flags = ["--add-scram", f"{SCRAM}=[name=admin,password=admin-secret]"]
    options = {"settings": SETTINGS, "security": sasl_ssl(authority), "format_flags": flags}
    with Cluster(folder, agent, [Kind.KEELSON], **options) as cluster:
        yield Fortress(cluster, authority)


@pytest.fixture
def fortress(oversee, running):
    oversee(running.cluster)
    yield running
    assert "secret" not in running.node.log()


def test_the_table_has_every_api(fortress):
    assert fortress.requests.keys() == served_by(fortress.node) - HANDSHAKES


# Each claims to be a super user. The log must say what was seen, and name the setting at fault.
OUTSIDERS = {
    "no login": (
        lambda it: Endpoint(it.node.port, Credentials(tls(it.authority))),
        "without a login",
    ),
    "no TLS": (lambda it: Endpoint(it.tls_port), "does not speak TLS"),
    "unknown user": (lambda it: it.by_login("PLAIN", "root", "admin-secret"), '"user_root"'),
    "wrong PLAIN password": (
        lambda it: it.by_login("PLAIN", "admin", "bad-secret"),
        '"user_admin"',
    ),
    "wrong SCRAM password": (
        lambda it: it.by_login(SCRAM, "admin", "bad-secret"),
        '"User:admin" gave the wrong password',
    ),
    "mechanism that is off": (
        lambda it: it.by_login("SCRAM-SHA-512", "admin", "admin-secret"),
        "sasl.enabled.mechanisms",
    ),
    "no certificate": (lambda it: it.by_certificate(None), "ssl.client.auth"),
    "untrusted certificate": (
        lambda it: it.by_certificate(Authority(it.cluster.folder / "other").issue("admin")),
        "ssl.truststore.location would admit it",
    ),
    "expired certificate": (
        lambda it: it.by_certificate(it.authority.issue("old", "/O=Tests/CN=admin", days=-1)),
        '"CN=admin,O=Tests" is not accepted (certificate has expired)',
    ),
    "certificate that no rule maps": (
        lambda it: it.by_certificate(it.authority.issue("odd", "/CN=admin")),
        '"CN=admin" is nobody by ssl.principal.mapping.rules',
    ),
}


@pytest.mark.parametrize("outsider", OUTSIDERS)
def test_an_outsider_is_served_nothing(fortress, outsider):
    make, logged = OUTSIDERS[outsider]
    caller = make(fortress)
    with fortress.writing_nothing():
        for api, request in fortress.requests.items():
            assert caller.ask(api, request) is None, api
    assert logged in fortress.node.log()


def test_a_failed_login_cannot_carry_on(fortress):
    with fortress.writing_nothing():
        for api, request in fortress.requests.items():
            with Credentials(tls(fortress.authority)).connect(fortress.node.port) as connection:
                with pytest.raises(PermissionError):
                    Login("PLAIN", "admin", "bad-secret").perform(connection)
                with pytest.raises(CLOSED):
                    connection.call(api, request)


def test_only_acls_stand_between_a_stranger_and_a_change(fortress):
    strangers = [
        fortress.by_login("PLAIN", "stranger", "stranger-secret"),
        fortress.by_certificate(fortress.authority.issue("stranger")),
    ]
    admins = [
        fortress.by_login(SCRAM, "admin", "admin-secret"),
        fortress.by_certificate(fortress.authority.issue("admin")),
    ]
    writers = set()
    for api, request in fortress.requests.items():
        with fortress.writing_nothing():
            for response in (stranger.ask(api, request) for stranger in strangers):
                if api == "DescribeDelegationToken":
                    assert response["tokens"] == []
                else:
                    assert errors_in(response) and errors_in(response) <= DENIALS, api
        before = fortress.log_bytes()
        for response in (admin.ask(api, request) for admin in admins):
            assert response and not errors_in(response) & DENIALS, api
        writers |= {api} if fortress.log_bytes() > before else set()
    assert writers >= {"CreateTopics", "DeleteTopics", "CreateAcls", "ExpireDelegationToken"}
    assert '"User:stranger" from 127.0.0.1; an ACL or super.users' in fortress.node.log()
