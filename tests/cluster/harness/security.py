"""How a whole cluster is secured: every listener alike, with ACLs on."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tests.cluster.harness.certificates import Authority, Format
from tests.cluster.harness.credentials import ANONYMOUS, Credentials, Login, tls

STANDARD_AUTHORIZER = "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
# ACLs are on, and whoever comes without a login is a super user.
OPEN_AUTHORIZER = {"authorizer.class.name": STANDARD_AUTHORIZER, "super.users": "User:ANONYMOUS"}


@dataclass(frozen=True)
class Security:
    protocol: str = "PLAINTEXT"
    node: Mapping[str, object] = field(default_factory=dict)
    # For a super user, as Kafka's clients and as the raw one.
    client: Mapping[str, object] = field(default_factory=dict)
    admin: Credentials = ANONYMOUS
    stranger: Credentials = ANONYMOUS  # It can connect and log in, but has no rights.
    format_flags: tuple[str, ...] = ()
    kafka_opts: str = ""

    def node_settings(self) -> dict[str, object]:
        if self.protocol == "PLAINTEXT":
            return {}
        return {
            "listener.security.protocol.map": f"CONTROLLER:{self.protocol},"
            f"{self.protocol}:{self.protocol}",
            "security.inter.broker.protocol": self.protocol,
            "authorizer.class.name": STANDARD_AUTHORIZER,
            "super.users": "User:node;User:admin",
            **self.node,
        }

    def client_settings(self) -> dict[str, str]:
        return {k: str(v) for k, v in {"security.protocol": self.protocol, **self.client}.items()}


PLAINTEXT = Security()


def mutual_tls(authority: Authority, form: Format = Format.JKS) -> Security:
    node, admin, stranger = map(authority.issue, ["node", "admin", "stranger"])
    trust = authority.trust_store(form)
    rules = {"ssl.client.auth": "required", "ssl.principal.mapping.rules": "RULE:^CN=(.*?),.*$/$1/"}
    return Security(
        "SSL",
        node=node.key_store(form) | trust | rules,
        client=admin.key_store(Format.PEM) | authority.trust_store(Format.PEM),
        admin=Credentials(tls(authority, admin)),
        stranger=Credentials(tls(authority, stranger)),
    )


def sasl_ssl(authority: Authority, mechanism: str = "PLAIN") -> Security:
    """PLAIN has its passwords in a JAAS file. SCRAM has them from the format command."""
    node, admin, stranger = logins = [
        Login(mechanism, user, f"{user}-secret") for user in ("node", "admin", "stranger")
    ]
    settings = authority.issue("server").key_store(Format.OPENSSL_PKCS12)
    settings |= authority.trust_store(Format.KEYTOOL_PKCS12)
    for key in ("enabled.mechanisms", "mechanism.controller.protocol"):
        settings[f"sasl.{key}"] = mechanism
    settings["sasl.mechanism.inter.broker.protocol"] = mechanism

    flags: list[str] = []
    kafka_opts = ""
    if mechanism == "PLAIN":
        users = "\n    ".join(f'user_{each.user}="{each.password}"' for each in logins)
        file = authority.folder / "jaas.conf"
        file.write_text(f"KafkaServer {{\n  {node.jaas(users)}\n}};\n")
        kafka_opts = f"-Djava.security.auth.login.config={file}"
    else:
        for listener in ("controller", "sasl_ssl"):
            settings[f"listener.name.{listener}.{mechanism.lower()}.sasl.jaas.config"] = node.jaas()
        for each in logins:
            flags += ["--add-scram", f"{mechanism}=[name={each.user},password={each.password}]"]
    return Security(
        "SASL_SSL",
        node=settings,
        client=authority.trust_store(Format.PEM) | admin.client_settings(),
        admin=Credentials(tls(authority), admin),
        stranger=Credentials(tls(authority), stranger),
        format_flags=tuple(flags),
        kafka_opts=kafka_opts,
    )
