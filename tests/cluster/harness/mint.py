"""Certificates of any shape, sound or not, from descriptions of them."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from tests.cluster.harness.programs import run

KEY_OPTIONS = {"EC": "ec_paramgen_curve", "RSA": "rsa_keygen_bits", "RSA-PSS": "rsa_keygen_bits"}
NO_KEY_IDS = {"subjectKeyIdentifier": "none", "authorityKeyIdentifier": "none"}
# What an extension can refer to, as in `nameConstraints=permitted;dirName:tests`.
SECTIONS = """
[tests]
O=Tests
[qualified]
policyIdentifier=1.2.3.4
CPS.1=http://policy.example
[any_subject]
commonName=optional
"""


@dataclass(frozen=True)
class Certificate:
    """Equal descriptions stand for one certificate, and equal keys for one key."""

    subject: str
    key: str  # ALGORITHM:SIZE:NAME
    issuer: "Certificate | None" = None
    extensions: tuple[tuple[str, str], ...] = ()  # With none, it is of version 1.
    days: tuple[int, int] = (-10, 30)
    digest: str = "sha256"
    signs_with_pss: bool = False

    def having(self, **extensions: str | None) -> Self:
        """In the words of OpenSSL's configuration. None removes one."""
        merged = dict(self.extensions) | extensions
        return replace(self, extensions=tuple((k, v) for k, v in merged.items() if v is not None))


class Mint:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers = itertools.count()
        self._keys: dict[str, Path] = {}
        self._certificates: dict[Certificate, Path] = {}

    def key(self, name: str) -> Path:
        if name not in self._keys:
            file = self._keys[name] = self._new_file("key")
            algorithm, size, _ = name.split(":")
            option = ["-pkeyopt", f"{KEY_OPTIONS[algorithm]}:{size}"] if size else []
            run("openssl", "genpkey", "-algorithm", algorithm, *option, "-out", file).checked()
            request = ("-key", file, "-subj", "/CN=x", "-out", file.with_suffix(".csr"))
            run("openssl", "req", "-new", *request).checked()
        return self._keys[name]

    def pem(self, certificates: Iterable[Certificate], key: str | None = None) -> Path:
        parts = [*map(self._certificate, certificates), *([self.key(key)] if key else [])]
        file = self._new_file("pem")
        file.write_text("".join(part.read_text() for part in parts))
        return file

    def _certificate(self, wanted: Certificate) -> Path:
        if wanted not in self._certificates:
            self._certificates[wanted] = self._issue(wanted)
        return self._certificates[wanted]

    # Only `openssl ca` takes both dates.
    def _issue(self, wanted: Certificate) -> Path:
        file = self._new_file("crt")
        database, settings = file.with_suffix(".index"), file.with_suffix(".cnf")
        database.touch()
        extensions = "".join(f"{name}={value}\n" for name, value in wanted.extensions)
        own = f"database={database}\nserial={file.with_suffix('.serial')}\n"
        settings.write_text(f"[own]\n{own}[wanted]\n{extensions}{SECTIONS}")
        start, end = (datetime.now(UTC) + timedelta(days) for days in wanted.days)
        run(
            *("openssl", "ca", "-batch", "-config", settings, "-name", "own", "-rand_serial"),
            *(
                "-policy",
                "any_subject",
                "-preserveDN",
                "-subj",
                wanted.subject,
                "-md",
                wanted.digest,
            ),
            *("-startdate", f"{start:%y%m%d%H%M%SZ}", "-enddate", f"{end:%y%m%d%H%M%SZ}"),
            *("-in", self.key(wanted.key).with_suffix(".csr")),
            *("-keyfile", self.key((wanted.issuer or wanted).key)),
            *(["-cert", self._certificate(wanted.issuer)] if wanted.issuer else ["-selfsign"]),
            *(["-extensions", "wanted"] if extensions else []),
            *(["-sigopt", "rsa_padding_mode:pss"] if wanted.signs_with_pss else []),
            *("-notext", "-outdir", self._folder, "-out", file),
        ).checked()
        return file

    def _new_file(self, suffix: str) -> Path:
        return self._folder / f"{next(self._numbers)}.{suffix}"
