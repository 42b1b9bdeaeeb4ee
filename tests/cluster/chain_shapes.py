"""Chains and trust stores of many shapes. Nothing here says which are good: the JDK does."""

import random
from dataclasses import dataclass, replace

from tests.cluster.harness.certificates import LOOPBACK
from tests.cluster.harness.mint import NO_KEY_IDS, Certificate

EXPIRED, EARLY = (-10, -1), (1, 30)
CA = "critical,CA:TRUE"
UNKNOWN = "1.2.3.4.5"


@dataclass(frozen=True)
class Shape:
    chain: tuple[Certificate, ...]
    trusted: tuple[Certificate, ...]
    host: str = "127.0.0.1"
    version: str = "TLSv1.3"
    suite: str = ""


def ec(name):
    return f"EC:P-256:{name}"


def root(name, key="root", **extensions):
    return Certificate(f"/O=Tests/CN={name}", ec(key)).having(
        **{"basicConstraints": CA} | extensions
    )


def signer(issuer, name="signer", key=None, **extensions):
    return replace(root(name, key or name, **extensions), issuer=issuer)


def leaf(issuer, subject="/O=Tests/CN=node", **extensions):
    return Certificate(subject, ec("leaf"), issuer).having(
        **{"subjectAltName": LOOPBACK} | extensions
    )


def lineage(certificate):
    return (certificate, *lineage(certificate.issuer)) if certificate else ()


def plain(certificate, **options):
    """It is shown with its intermediates in order, and its root is trusted."""
    *chain, top = lineage(certificate)
    return Shape(tuple(chain), (top,), **options)


def below(issuer, count):
    return below(signer(issuer, f"level-{count}"), count - 1) if count else issuer


ROOT = root("root")
SIGNER = signer(ROOT)
LEAF = leaf(SIGNER)
STRAY = root("stray", "stray")


def renewals():
    for ids, extensions in {"with key ids": {}, "without key ids": NO_KEY_IDS}.items():
        old, new = (root(f"renewed {ids}", key, **extensions) for key in ("old", "new"))
        for age, issuer in {"old": old, "new": new}.items():
            own = leaf(issuer, **extensions)
            yield f"{age} of two roots {ids}", Shape((own,), (old, new))
            yield f"{age} of two roots {ids}, shown", Shape((own, issuer), (old, new))
            yield (
                f"{age} of two roots {ids}, above a signer",
                Shape(lineage(leaf(signer(issuer, **extensions), **extensions))[:2], (old, new)),
            )
        first, second = (signer(ROOT, key=key, **extensions) for key in ("old", "new"))
        own = leaf(second, **extensions)
        yield f"two signers {ids}", Shape((own, first, second), (ROOT,))
        yield f"the other signer {ids}", Shape((own, first), (ROOT,))

        old, new = (root(f"replaced {ids}", key, **extensions) for key in ("old", "new"))
        link = replace(new, issuer=old)
        yield f"only the other root {ids}", Shape((leaf(new, **extensions), new), (old,))
        yield f"a new root that the old one signed {ids}", plain(leaf(link, **extensions))

    for reference in ("keyid", "keyid,issuer:always"):
        old = root(f"extended {reference}")
        own, new = leaf(old, authorityKeyIdentifier=reference), replace(old, days=(-1, 60))
        yield f"a root with its old key, named by {reference}", Shape((own, old), (new,))
        yield f"the same, {reference}, searched", Shape((own, STRAY), (new,))
    old = root("new id")
    yield "a root with a new key id", Shape((leaf(old),), (old.having(subjectKeyIdentifier="01"),))
    yield "a root's name in capitals", Shape((leaf(root("CASE")),), (root("case"),))


def orders():
    lower = signer(SIGNER, "lower")
    own = leaf(lower)
    expired = replace(SIGNER, days=EXPIRED)
    crossed = replace(SIGNER, issuer=STRAY)
    for name, chain in {
        "in order": (own, lower, SIGNER),
        "with the root": (own, lower, SIGNER, ROOT),
        "reversed": (own, ROOT, SIGNER, lower),
        "with a gap": (own, SIGNER),
        "alone": (own,),
        "with a stray in the middle": (own, STRAY, lower, SIGNER),
        "with a stray at the end": (own, lower, SIGNER, STRAY),
        "with a repeat": (own, own, lower, lower, SIGNER),
        "with an expired signer": (LEAF, expired),
        "with an expired signer before its successor": (LEAF, expired, SIGNER),
        "with an expired signer and the root before its successor": (LEAF, expired, ROOT, SIGNER),
        "with a signer of two roots": (LEAF, crossed, SIGNER),
        "of eight": (LEAF, SIGNER, *[STRAY] * 6),
        "of eleven": (LEAF, SIGNER, *[STRAY] * 9),
    }.items():
        yield f"a chain {name}", Shape(chain, (ROOT,))
    for count in (5, 6):
        deep = plain(leaf(below(ROOT, count)))
        yield f"{count} signers", deep
        yield f"{count} signers, searched", replace(deep, chain=(*deep.chain, STRAY))
    yield "an unknown root", Shape(lineage(leaf(STRAY)), (ROOT,))
    inner = signer(STRAY, "trusted signer")
    yield "a trusted signer", Shape((leaf(inner),), (inner,))
    yield "a trusted signer, shown", Shape(lineage(leaf(inner)), (inner,))


AUTHORITY_FLAWS = {
    "expired": lambda it: replace(it, days=EXPIRED),
    "early": lambda it: replace(it, days=EARLY),
    "of version 1": lambda it: replace(it, extensions=()),
    "short-lived, of version 1": lambda it: replace(it, extensions=(), days=(-1, 1)),
    "no CA": lambda it: it.having(basicConstraints="CA:FALSE"),
    "without constraints": lambda it: it.having(basicConstraints=None, keyUsage="keyCertSign"),
    "a CA, uncritically": lambda it: it.having(basicConstraints="CA:TRUE"),
    "of path length 0": lambda it: it.having(basicConstraints=f"{CA},pathlen:0"),
    "of path length 1": lambda it: it.having(basicConstraints=f"{CA},pathlen:1"),
    "for signing certificates": lambda it: it.having(keyUsage="critical,keyCertSign"),
    "not for signing certificates": lambda it: it.having(keyUsage="digitalSignature"),
    "for servers": lambda it: it.having(extendedKeyUsage="serverAuth"),
    "for mail": lambda it: it.having(extendedKeyUsage="critical,emailProtection"),
    "with an unknown extension": lambda it: it.having(**{UNKNOWN: "critical,ASN1:NULL"}),
    "for other hosts": lambda it: it.having(nameConstraints="critical,permitted;DNS:example"),
    "demanding a policy": lambda it: it.having(policyConstraints="requireExplicitPolicy:0"),
    "signed with MD5": lambda it: replace(it, digest="md5", key="RSA:2048:a"),
}


def authorities():
    for name, spoil in AUTHORITY_FLAWS.items():
        top = plain(leaf(signer(spoil(root(name)))))
        yield f"a root that is {name}", top
        yield f"a root that is {name}, searched", replace(top, chain=(*top.chain, STRAY))
        if "MD5" not in name:
            yield f"a signer that is {name}", plain(leaf(signer(spoil(SIGNER), "lower")))
    expired = AUTHORITY_FLAWS["expired"](root("expired"))
    yield "an expired root of a leaf, searched", Shape((leaf(expired), STRAY), (expired,))


def leaves():
    for name, days in {"expired": EXPIRED, "early": EARLY}.items():
        yield f"a leaf that is {name}", plain(replace(LEAF, days=days))
    for name, own in {
        "self-signed": leaf(None, "/CN=a"),
        "of an unknown root": leaf(STRAY, "/CN=b"),
        "expired": replace(leaf(None, "/CN=c"), days=EXPIRED),
        "for mail": leaf(None, "/CN=d", extendedKeyUsage="emailProtection", keyUsage="cRLSign"),
        "for another host": leaf(None, "/CN=e", subjectAltName="DNS:far"),
        "with an unknown extension": leaf(None, "/CN=f", **{UNKNOWN: "critical,ASN1:NULL"}),
    }.items():
        yield f"a trusted leaf, {name}", Shape((own,), (own,))
    for name, constraints in {"a leaf": "CA:FALSE", "a CA": CA}.items():
        own = leaf(None, f"/CN={name}", basicConstraints=constraints)
        yield f"{name} that is trusted as it once was", Shape((replace(own, days=(-1, 9)),), (own,))
    yield "a leaf of a leaf", plain(leaf(replace(LEAF, key=ec("other")), "/CN=admin"))
    yield (
        "a leaf of version 1",
        plain(replace(leaf(SIGNER, "/CN=localhost"), extensions=()), host="localhost"),
    )
    yield "no subject", plain(leaf(SIGNER, "/", subjectAltName=f"critical,{LOOPBACK}"))

    for extension, values in {
        "keyUsage": "digitalSignature keyAgreement keyEncipherment nonRepudiation keyCertSign "
        "critical,digitalSignature,keyCertSign",
        "extendedKeyUsage": "serverAuth clientAuth anyExtendedKeyUsage msSGC nsSGC codeSigning "
        "critical,serverAuth,clientAuth",
        "nsCertType": "server client objsign critical,server,client",
        "basicConstraints": f"{CA} critical,CA:FALSE CA:FALSE,pathlen:0",
        "subjectKeyIdentifier": "critical,hash",
        "crlDistributionPoints": "URI:http://crl.example critical,URI:http://crl.example",
        "certificatePolicies": "critical,1.2.3.4 @qualified critical,@qualified",
        "noCheck": "critical,yes",
        UNKNOWN: "ASN1:NULL critical,ASN1:NULL",
    }.items():
        for value in values.split():
            yield f"{extension}={value}", plain(leaf(ROOT, **{extension: value}))
    for usage in ("digitalSignature", "keyEncipherment"):
        own = replace(leaf(ROOT, keyUsage=usage), key="RSA:2048:b")
        yield f"RSA for {usage}", plain(own)
        for suite in ("TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "TLS_RSA_WITH_AES_128_GCM_SHA256"):
            yield f"RSA for {usage} in {suite}", plain(own, version="TLSv1.2", suite=suite)


def constraints():
    def under(constraint):
        return signer(ROOT, nameConstraints=f"critical,{constraint}")

    for constraint, names in {
        "permitted;DNS:a.example": "DNS:a.example DNS:x.A.example DNS:xa.example DNS:*.a.example",
        "permitted;DNS:.a.example": "DNS:a.example DNS:x.a.example",
        "excluded;DNS:x.example": "DNS:y.x.example DNS:y.example DNS:*.example",
        "permitted;IP:127.0.0.0/255.0.0.0": "IP:127.1.1.1 IP:10.0.0.1 IP:::1 DNS:any",
        "excluded;IP:10.0.0.0/255.0.0.0": "IP:10.0.0.1 IP:11.0.0.1",
        "permitted;email:a.example": "email:x@a.example email:x@y.a.example",
        "permitted;email:.a.example": "email:x@a.example email:x@y.a.example",
        "permitted;email:x@a.example": "email:X@a.example email:y@a.example",
        "permitted;URI:a.example": "URI:spiffe://a.example/x URI:spiffe://y.a.example/x URI:urn:x",
        "permitted;URI:.a.example": "URI:spiffe://a.example/x URI:https://u@y.a.example:1/x",
        "excluded;RID:1.2.3": "RID:1.2.3 DNS:any",
    }.items():
        for name in names.split():
            own = leaf(under(constraint), "/CN=a node", subjectAltName=f"IP:127.0.0.1,{name}")
            yield f"{name} where {constraint}", plain(own)
    for constraint, subjects in {
        "permitted;DNS:a.example": "/CN=node /CN=x.a.example /CN=x.b.example /CN=x_y /CN=10.0.0.1",
        "permitted;dirName:tests": "/O=tests/CN=node /O=Other/CN=node /CN=node/O=Tests",
        "excluded;dirName:tests": "/O=Tests/CN=node /O=Other/CN=node",
        "permitted;email:a.example": "/emailAddress=x@a.example /emailAddress=x@b.example",
        "permitted;IP:127.0.0.0/255.0.0.0": "/CN=10.0.0.1",
    }.items():
        for subject in subjects.split():
            for names in ("IP:127.0.0.1", None):
                own = leaf(
                    under(constraint), subject, subjectAltName=names, keyUsage="digitalSignature"
                )
                yield f"{subject} and {names} where {constraint}", plain(own)
    for name in ("lower", "lower signer"):
        yield (
            f"{name} under a constraint",
            plain(leaf(signer(under("permitted;DNS:localhost"), name))),
        )

    strict = {"policyConstraints": "critical,requireExplicitPolicy:0"}
    for name, extensions in {
        "one": {"certificatePolicies": "1.2.3.4"},
        "any": {"certificatePolicies": "anyPolicy"},
        "mapped": {"certificatePolicies": "1.2.3.4", "policyMappings": "1.2.3.4:1.2.3.5"},
        "not any": {"certificatePolicies": "anyPolicy", "inhibitAnyPolicy": "critical,0"},
    }.items():
        for policy in ("1.2.3.4", "1.2.3.5", "anyPolicy", None):
            own = leaf(signer(ROOT, **strict, **extensions), certificatePolicies=policy)
            yield f"policy {policy} where {name} is demanded", plain(own)
    yield (
        "a qualified policy that a signer lacks",
        plain(leaf(SIGNER, certificatePolicies="critical,@qualified")),
    )


def algorithms():
    keys = "RSA:768 RSA:1024 RSA:2048 RSA-PSS:1024 EC:P-224 EC:P-384 EC:P-521 EC:secp256k1"
    for version in ("TLSv1.2", "TLSv1.3"):
        for key in (*keys.split(), "EC:brainpoolP256r1", "ED25519:", "ED448:"):
            top = replace(root(key), key=f"{key}:a")
            yield f"a root of {key} in {version}", plain(leaf(top), version=version)
            if key != "ED448:":  # A system's openssl.cnf may keep it out of handshakes.
                own = replace(leaf(ROOT), key=f"{key}:b")
                yield f"a leaf of {key} in {version}", plain(own, version=version)
        rsa = replace(root("RSA:2048"), key="RSA:2048:a")
        for digest in ("md5", "sha1", "sha224", "sha384", "sha512", "sha512-256", "sha3-256"):
            own = replace(leaf(rsa), digest=digest)
            yield f"RSA with {digest} in {version}", plain(own, version=version)
        for digest in ("sha1", "sha224", "sha512"):
            own = replace(leaf(rsa), digest=digest, signs_with_pss=True)
            yield f"PSS with {digest} in {version}", plain(own, version=version)
            own = replace(leaf(ROOT), digest=digest)
            yield f"ECDSA with {digest} in {version}", plain(own, version=version)


def mixtures(count):
    """Signers that share names and keys, some of them flawed, shown in any order."""
    chance = random.Random(11)
    flaws = [spoil for name, spoil in AUTHORITY_FLAWS.items() if "MD5" not in name]

    def vary(certificate):
        certificate = certificate.having(**chance.choice([{}, NO_KEY_IDS]))
        return chance.choice(flaws)(certificate) if chance.random() < 0.25 else certificate

    for number in range(count):
        roots = [vary(root(f"mixture {number}", key)) for key in ("old", "new")]
        signers = []
        for _ in range(chance.randint(1, 3)):
            issuer = chance.choice(roots + signers)
            signers.append(vary(signer(issuer, chance.choice("ab"), chance.choice("abc"))))
        own = leaf(signers[-1], **chance.choice([{}, NO_KEY_IDS]))
        extras = [each for each in signers + roots if each not in lineage(own)[:-1]]
        shown = [*lineage(own)[1:-1], *chance.sample(extras, chance.randint(0, 2))]
        if chance.random() < 0.5:
            chance.shuffle(shown)
        trusted = chance.sample(roots, chance.choice([1, 2, 2]))
        yield f"mixture {number}", Shape((own, *shown), tuple(trusted))


def hosts_on_this_machine():
    for names in ("DNS:localhost", "DNS:LOCALHOST", "DNS:*", "DNS:local*", "DNS:127.0.0.1"):
        for host in ("localhost", "127.0.0.1"):
            yield f"{names} at {host}", plain(leaf(ROOT, subjectAltName=names), host=host)


def host_names():
    """Most of these hosts cannot be dialled."""
    for name, hosts in {
        "DNS:*.kafka-headless": "kafka-0.kafka-headless kafka-headless a.b.kafka-headless "
        "KAFKA-0.Kafka-Headless kafka-0.kafka-headless. kafka_0.kafka-headless -a.kafka-headless "
        ".kafka-headless xn--mnchen-3ya.kafka-headless",
        "DNS:kafka-*.a.example": "kafka-0.a.example kafka.a.example",
        "DNS:k*a*0.example": "kafka-0.example ka0.example kafka-1.example",
        "DNS:*-0.example": "kafka-0.example",
        "DNS:*.*.svc": "kafka-0.kafka.svc kafka.svc",
        "DNS:kafka.*.svc": "kafka.a.svc",
        "DNS:kafka.*": "kafka.svc",
        "DNS:*.com": "kafka.com",
        "DNS:.example": "a.example",
        "DNS:a.example.": "a.example a.example.",
        "DNS:kafka_0": "kafka_0",
        "DNS:0kafka.example": "0kafka.example",
        f"DNS:{'a' * 64}.example": f"{'a' * 64}.example",
        "DNS:*.0.0.1": "10.0.0.1",
        "DNS:a_b,DNS:a.example": "a.example",
        "IP:10.0.0.1": "10.0.0.1 10.0.0.2 ::ffff:10.0.0.1",
        "IP:fd00::1": "fd00::1 FD00:0:0:0:0:0:0:1 fd00::2",
        "IP:::ffff:10.0.0.1": "10.0.0.1",
    }.items():
        for host in hosts.split():
            yield f"{name} for {host}", plain(leaf(ROOT, subjectAltName=name), host=host)
    for subject, hosts in {
        "/CN=a.example": "a.example b.example",
        "/CN=*.example": "a.example",
        "/CN=a.example/CN=b.example": "a.example b.example",
        "/CN=10.0.0.1": "10.0.0.1",
    }.items():
        for names in (None, "IP:10.0.0.2", "URI:spiffe://a/b", "DNS:c.example"):
            own = leaf(ROOT, subject, subjectAltName=names, keyUsage="digitalSignature")
            for host in hosts.split():
                yield f"{subject} and {names} for {host}", plain(own, host=host)


def chains():
    families = renewals, orders, authorities, leaves, constraints, algorithms, hosts_on_this_machine
    return {name: shape for family in families for name, shape in family()} | dict(mixtures(30))
