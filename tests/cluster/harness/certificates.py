"""Authorities, certificates and stores, made with openssl and keytool as operators make them."""

import enum
from dataclasses import dataclass
from pathlib import Path

from tests.cluster.harness.programs import run

STORE_PASSWORD = "store # secret"
KEY_PASSWORD = "key-secret"
LOOPBACK = "IP:127.0.0.1,DNS:localhost"
NEW_KEY = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")
QUICK_KEYTOOL = ("keytool", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-noprompt")


class Format(enum.StrEnum):
    JKS = "jks"
    KEYTOOL_PKCS12 = "keytool-pkcs12"
    OPENSSL_PKCS12 = "openssl-pkcs12"
    LEGACY_PKCS12 = "legacy-pkcs12"  # As Java 8 and OpenSSL 1 encrypt it.
    PEM = "pem"
    ENCRYPTED_PEM = "encrypted-pem"
    INLINE_PEM = "inline-pem"


def inline(*files: Path) -> str:
    """As Kafka's manual shows it: on continued lines, so without any line breaks."""
    return " \\\n  ".join(line for file in files for line in file.read_text().splitlines())


@dataclass(frozen=True)
class Identity:
    key: Path
    chain: Path

    def pem(self) -> str:
        return self.key.read_text() + self.chain.read_text()

    def key_store(self, form: Format) -> dict[str, object]:
        """The settings that give it to a node or a client."""
        if form == Format.INLINE_PEM:
            texts = {"key": inline(self.key), "certificate.chain": inline(self.chain)}
            return {f"ssl.keystore.{k}": v for k, v in (texts | {"type": "PEM"}).items()}
        file = self.key.with_suffix(f".{form}")
        if not file.exists():
            self._write_store(form, file)
        settings: dict[str, object] = {"ssl.keystore.location": file}
        if form in (Format.PEM, Format.ENCRYPTED_PEM):
            settings["ssl.keystore.type"] = "PEM"
        else:
            settings["ssl.keystore.password"] = STORE_PASSWORD
        if form in (Format.JKS, Format.ENCRYPTED_PEM):
            settings["ssl.key.password"] = KEY_PASSWORD
        return settings

    def _write_store(self, form: Format, file: Path) -> None:
        if form == Format.PEM:
            file.write_text(self.pem())
        elif form == Format.ENCRYPTED_PEM:
            flags = ("-topk8", "-in", self.key, "-passout", f"pass:{KEY_PASSWORD}")
            file.write_text(self.chain.read_text() + run("openssl", "pkcs8", *flags).checked())
        elif form in (Format.OPENSSL_PKCS12, Format.LEGACY_PKCS12):
            export(form, file, "-inkey", self.key, "-in", self.chain, "-name", "own")
        else:
            source = self.key_store(Format.OPENSSL_PKCS12)["ssl.keystore.location"]
            kind = ["JKS", "-destkeypass", KEY_PASSWORD] if form == Format.JKS else ["PKCS12"]
            run(
                *(*QUICK_KEYTOOL, "-importkeystore", "-alias", "own"),
                *("-srckeystore", source, "-srcstorepass", STORE_PASSWORD),
                *("-destkeystore", file, "-deststorepass", STORE_PASSWORD, "-deststoretype", *kind),
            ).checked()


def export(form: Format, file: Path, *contents: object) -> None:
    flags = ["-legacy"] if form == Format.LEGACY_PKCS12 else []
    flags += ["-out", str(file), "-passout", f"pass:{STORE_PASSWORD}"]
    run("openssl", "pkcs12", "-export", *flags, *contents).checked()


class Authority:
    """A root, which is what is trusted, and an intermediate that signs."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.folder = folder
        self.root = folder / "root.crt"
        key = folder / "root.key"
        files = ("-keyout", key, "-out", self.root)
        run("openssl", "req", "-x509", *NEW_KEY, *files, "-subj", f"/CN={folder.name}").checked()
        self._signer = Identity(key, self.root)
        self._signer = self._sign("signer", "/CN=signer", ["basicConstraints=critical,CA:TRUE"], 30)

    def issue(
        self,
        name: str,
        subject: str = "",
        hosts: str = LOOPBACK,
        days: int = 30,
        use: str = "serverAuth,clientAuth",
    ) -> Identity:
        extensions = [f"subjectAltName={hosts}", f"extendedKeyUsage={use}"]
        return self._sign(name, subject or f"/O=Tests/CN={name}", extensions, days)

    def trust_store(self, form: Format) -> dict[str, object]:
        if form == Format.INLINE_PEM:
            return {"ssl.truststore.type": "PEM", "ssl.truststore.certificates": inline(self.root)}
        if form in (Format.PEM, Format.ENCRYPTED_PEM):
            return {"ssl.truststore.type": "PEM", "ssl.truststore.location": self.root}
        file = self.root.with_suffix(f".{form}")
        if form in (Format.OPENSSL_PKCS12, Format.LEGACY_PKCS12):
            export(form, file, "-nokeys", "-in", self.root)
        elif not file.exists():
            run(
                *(*QUICK_KEYTOOL, "-importcert", "-file", self.root, "-keystore", file),
                *("-storetype", "JKS" if form == Format.JKS else "PKCS12"),
                *("-storepass", STORE_PASSWORD),
            ).checked()
        return {"ssl.truststore.location": file, "ssl.truststore.password": STORE_PASSWORD}

    def _sign(self, name: str, subject: str, extensions: list[str], days: int) -> Identity:
        issued = Identity(self.folder / f"{name}.key", self.folder / f"{name}.crt")
        request = self.folder / f"{name}.csr"
        run(
            *("openssl", "req", *NEW_KEY, "-keyout", issued.key, "-out", request),
            *("-utf8", "-subj", subject),
            *(word for extension in extensions for word in ("-addext", extension)),
        ).checked()
        certificate = run(
            *("openssl", "x509", "-req", "-in", request, "-copy_extensions", "copy"),
            *("-CA", self._signer.chain, "-CAkey", self._signer.key, "-days", days),
        ).checked()
        issued.chain.write_text(certificate + self._signer.chain.read_text())
        return issued
