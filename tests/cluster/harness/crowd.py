"""Many clients that log in over TLS at the same moment, as brokers do after a failover."""

import contextlib
import io
import resource
import socket
import ssl
from collections.abc import Sequence
from typing import Self

from tests.cluster.harness.credentials import Credentials, Login
from tests.cluster.harness.wire import Message, framed, read_response, request_bytes


class Member:
    """Its TLS is in memory, so that what it will send next can be worked out beforehand."""

    def __init__(self, context: ssl.SSLContext) -> None:
        self.socket = socket.socket()
        self.socket.settimeout(30)
        self._received, self._unsent = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._received, self._unsent, server_hostname="127.0.0.1")
        with contextlib.suppress(ssl.SSLWantReadError):
            self._tls.do_handshake()

    def flush(self) -> None:
        self.socket.sendall(self._unsent.read())

    def finish_handshake(self) -> None:
        while not self._tls.version():
            self._receive()
            with contextlib.suppress(ssl.SSLWantReadError):
                self._tls.do_handshake()

    def prepare(self, api: str, request: Message) -> None:
        self._tls.write(framed(request_bytes(api, request)))

    def response(self, api: str) -> Message:
        data = b""
        while len(data) < 4 + int.from_bytes(data[:4]):
            try:
                data += self._tls.read(1 << 16)
            except ssl.SSLWantReadError:
                self._receive()
        return read_response(api, io.BytesIO(data[4:]))

    def _receive(self) -> None:
        if not (data := self.socket.recv(1 << 16)):
            raise ConnectionResetError("the server closed the connection")
        self._received.write(data)


class Crowd:
    """One member for each entry of `ports`. They take each step of a login in one burst."""

    def __init__(self, ports: Sequence[int], credentials: Credentials) -> None:
        assert credentials.tls
        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        self._ports = ports
        self.members = [Member(credentials.tls) for _ in ports]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for member in self.members:
            member.socket.close()

    def say_hello(self) -> None:
        for member, port in zip(self.members, self._ports, strict=True):
            member.socket.connect(("127.0.0.1", port))
            member.flush()

    def log_in(self, login: Login) -> list[Message]:
        """By SCRAM, after the hello. Returns the last response to each."""
        for member in self.members:
            member.finish_handshake()
        count = len(self.members)
        self._call("SaslHandshake", [{"mechanism": login.mechanism}] * count)
        first = f"n={login.user},r=nonce"
        challenges = self._call("SaslAuthenticate", [{"auth_bytes": f"n,,{first}"}] * count)
        proofs = [login.prove(first, each["auth_bytes"].decode()) for each in challenges]
        return self._call("SaslAuthenticate", [{"auth_bytes": proof} for proof in proofs])

    def _call(self, api: str, requests: list[Message]) -> list[Message]:
        for member, request in zip(self.members, requests, strict=True):
            member.prepare(api, request)
        for member in self.members:
            member.flush()
        return [member.response(api) for member in self.members]
