"""`check-config` takes what Kafka takes. What Kafka refuses, it refuses or says so."""

import itertools
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cluster.harness.certificates import Authority, Format
from tests.cluster.harness.programs import ROOT
from tests.differential.settings.files import (
    BROKER,
    COMBINED,
    CONTROLLER,
    SASL,
    files_with_one_value,
    random_file,
    text_of,
)
from tests.differential.settings.judges import check_config

pytestmark = pytest.mark.keelson_only

# Kafka's parser takes these, and we do not. Each has the words of its row in
# docs/compatibility.md, a pattern for our fault, and an example.
REFUSED = [
    (
        "A voter's id or a listener's protocol is given twice, differently",
        r"voter \d+ appears twice|names a listener again",
        CONTROLLER | {"controller.quorum.voters": "1@localhost:1,1@localhost:2"},
    ),
    (
        "A port or a voter's id is out of range",
        r"does not end in a port|\"-1@.* is not a voter",
        CONTROLLER | {"advertised.listeners": "CONTROLLER://localhost:65536"},
    ),
    (
        "A voter or an advertised listener is at `[::]`",
        r"nobody can connect to \"?\[?::",
        CONTROLLER | {"advertised.listeners": "CONTROLLER://[::]:9093"},
    ),
    (
        "A time, size or count is negative, or 0 where nothing could work",
        r"must be a whole number from [01] to",
        CONTROLLER | {"broker.session.timeout.ms": "0"},
    ),
    (
        "A path is in quotation marks, or has a `#` after a blank",
        r"could be a comment or part of the path",
        CONTROLLER | {"log.dirs": "/a # ours"},
    ),
    (
        "A listener with SASL has no login",
        r"no username and password",
        CONTROLLER | SASL | {"listener.name.controller.plain.sasl.jaas.config": None},
    ),
    (
        "A broker's listener is in `controller.listener.names`, in another case",
        r"but this node is no controller",
        BROKER | {"controller.listener.names": "CONTROLLER,plaintext"},
    ),
    (
        "`security.inter.broker.protocol` asks for more than its listener has",
        r"brokers would reach one another on",
        BROKER
        | {
            "listeners": "SSL://:9092",
            "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,SSL:PLAINTEXT",
            "security.inter.broker.protocol": "SSL",
        },
    ),
    (
        "Tiered storage, cordoned directories, reads from followers or a throttle on compaction",
        r"Keelson's broker (has no|would go on|never|cannot limit)",
        BROKER | {"cordoned.log.dirs": "*"},
    ),
    (
        "Kerberos or OAuth",
        r"Keelson does not have",
        CONTROLLER | {"listener.security.protocol.map": "CONTROLLER:SASL_PLAINTEXT"},
    ),
    (
        "A Java authorizer other than the standard one",
        r"Keelson cannot run",
        CONTROLLER | {"authorizer.class.name": "com.example.Authorizer"},
    ),
]


def disagreement(kafkas, ours):
    if any("byte order mark" in warning for warning in ours.warnings):
        return None  # Kafka has judged the file without that line.
    if kafkas.faults:
        is_told = ours.faults or any("Kafka would" in warning for warning in ours.warnings)
        return None if is_told else f"only Kafka refuses it: {kafkas.faults}"
    for fault in ours.faults:
        if not any(re.search(pattern, fault) for _, pattern, _ in REFUSED):
            return f"only we refuse it: {fault}"
    for warning in ours.warnings:
        if "Kafka would refuse" in warning:
            return f"Kafka takes it, but we say: {warning}"
    if ours.faults or any("Kafka would" in warning for warning in ours.warnings):
        return None
    for name, address in kafkas.advertised.items():
        # Kafka advertises this too, though nobody can connect to it.
        if not address.startswith("[::]") and ours.advertised.get(name) != address:
            return f"Kafka advertises {kafkas.advertised}, and we {ours.advertised}"
    return None


def compare(kafka, folder, texts):
    files = [folder / f"{number}.properties" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_bytes(text.encode())
    with ThreadPoolExecutor(1) as beside:
        ours = beside.map(check_config, files)
        verdicts = list(zip(map(kafka.judge, files), ours, strict=True))
    found = [
        f"{file}: {what}"
        for file, pair in zip(files, verdicts, strict=True)
        if (what := disagreement(*pair))
    ]
    assert not found, "\n".join(found)
    # Or the files would test one direction alone.
    assert 0.2 < sum(bool(kafkas.faults) for kafkas, _ in verdicts) / len(files) < 0.8


def test_each_setting_at_its_limits(kafka, tmp_path, seed):
    texts = list(files_with_one_value(random.Random(seed), kafka.keys, per_key=2))
    compare(kafka, tmp_path, texts)


def test_settings_that_must_fit_together(kafka, tmp_path, seed):
    rng = random.Random(seed)
    compare(kafka, tmp_path, [random_file(rng, kafka.keys) for _ in range(700)])


def test_stores_and_their_types(kafka, tmp_path):
    authority = Authority(tmp_path / "authority")
    identity = authority.issue("node")
    tls = CONTROLLER | {"listener.security.protocol.map": "CONTROLLER:SSL"}
    texts = []
    for form in (Format.PEM, Format.OPENSSL_PKCS12):
        sound = tls | identity.key_store(form) | authority.trust_store(Format.PEM)
        texts += [text_of(sound), text_of(sound | {"ssl.truststore.password": "unused"})]
        for key, kind in itertools.product(["keystore", "truststore"], [None, "PEM", "PKCS12"]):
            texts.append(text_of(sound | {f"ssl.{key}.type": kind}))
    compare(kafka, tmp_path, texts)


@pytest.mark.parametrize(("row", "pattern", "settings"), REFUSED, ids=range(len(REFUSED)))
def test_a_deliberate_refusal_is_real_and_in_the_manual(kafka, tmp_path, row, pattern, settings):
    file = tmp_path / "server.properties"
    file.write_text(text_of(settings))
    assert not kafka.judge(file).faults
    assert re.search(pattern, check_config(file).faults[0])
    assert f"| {row}" in (ROOT / "docs/compatibility.md").read_text()


def test_an_advertised_listener_that_a_broker_lacks_is_a_fault(kafka, tmp_path):
    file = tmp_path / "server.properties"
    slip = {"advertised.listeners": "PLAINTEXT://localhost:9092,SSL://localhost:9094"}
    file.write_text(text_of(COMBINED | slip))
    assert kafka.judge(file).faults
    assert check_config(file).faults
