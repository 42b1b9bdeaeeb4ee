"""TLS and SASL for the raw client."""

import base64
import functools
import hashlib
import hmac
import ssl
from dataclasses import dataclass

from tests.cluster.harness.certificates import Authority, Identity
from tests.cluster.harness.wire import Connection, Message

PLAIN_MODULE = "org.apache.kafka.common.security.plain.PlainLoginModule required"
SCRAM_MODULE = "org.apache.kafka.common.security.scram.ScramLoginModule required"

salted_password = functools.cache(hashlib.pbkdf2_hmac)


@dataclass(frozen=True)
class Login:
    mechanism: str
    user: str
    password: str
    is_token: bool = False

    def jaas(self, options: str = "") -> str:
        module = PLAIN_MODULE if self.mechanism == "PLAIN" else SCRAM_MODULE
        options += " tokenauth=true" if self.is_token else ""
        return f'{module} username="{self.user}" password="{self.password}" {options};'

    def client_settings(self) -> dict[str, object]:
        return {"sasl.mechanism": self.mechanism, "sasl.jaas.config": self.jaas()}

    def perform(self, connection: Connection) -> Message:
        """Returns the last response, or raises PermissionError."""

        def call(api: str, request: Message) -> Message:
            response = connection.call(api, request)
            if response["error_code"] != 0:
                raise PermissionError(response["error_code"], f"{api} was refused")
            return response

        def say(text: str) -> Message:
            return call("SaslAuthenticate", {"auth_bytes": text.encode()})

        call("SaslHandshake", {"mechanism": self.mechanism})
        if self.mechanism == "PLAIN":
            return say(f"\0{self.user}\0{self.password}")
        first = f"n={self.user},r=nonce" + (",tokenauth=true" if self.is_token else "")
        return say(self.prove(first, say(f"n,,{first}")["auth_bytes"].decode()))

    def prove(self, first: str, challenge: str) -> str:
        digest = f"sha{self.mechanism[-3:]}"
        given = dict(part.split("=", 1) for part in challenge.split(","))
        salt = base64.b64decode(given["s"])
        salted = salted_password(digest, self.password.encode(), salt, int(given["i"]))
        key = hmac.digest(salted, b"Client Key", digest)
        final = f"c=biws,r={given['r']}"
        transcript = f"{first},{challenge},{final}".encode()
        signature = hmac.digest(hashlib.new(digest, key).digest(), transcript, digest)
        proof = bytes(a ^ b for a, b in zip(key, signature, strict=True))
        return f"{final},p={base64.b64encode(proof).decode()}"


def tls(authority: Authority, identity: Identity | None = None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(authority.root)
    if identity:
        context.load_cert_chain(identity.chain, identity.key)
    return context


@dataclass(frozen=True)
class Credentials:
    tls: ssl.SSLContext | None = None
    login: Login | None = None

    def connect(self, port: int, timeout: float = 30) -> Connection:
        connection = Connection(port, timeout)
        try:
            if self.tls:
                connection.socket = self.tls.wrap_socket(
                    connection.socket, server_hostname="127.0.0.1"
                )
            if self.login:
                self.login.perform(connection)
        except OSError:
            connection.socket.close()
            raise
        return connection


ANONYMOUS = Credentials()
