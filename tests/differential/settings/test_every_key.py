"""No setting of Kafka's is passed over by accident."""

import fnmatch
import re

import pytest

from tests.cluster.harness.node import write_properties
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.programs import ROOT, keelson
from tests.differential.settings.files import COMBINED, text_of
from tests.differential.settings.judges import check_config

pytestmark = pytest.mark.keelson_only


def names_in(column, text):
    rows = [line.split(" | ") for line in text.splitlines() if line.startswith("| ")]
    return {name for row in rows for name in re.findall(r"`([a-z0-9.*]+)`", row[column])}


def section(page, title):
    return (ROOT / "docs" / page).read_text().split(f"\n## {title}\n")[1].split("\n## ")[0]


def test_each_key_is_read_or_refused_or_has_no_effect_for_a_reason(kafka):
    """src/config/manual_test.cpp shows that the keys which the manual has as read are read."""
    read = names_in(0, (ROOT / "docs/configuration.md").read_text())
    refused = names_in(1, section("compatibility.md", "Refused"))
    rest = set(kafka.keys) - read - refused

    explained = set()
    for pattern in names_in(1, section("configuration.md", "Settings without effect")):
        matching = fnmatch.filter(rest, pattern)
        assert matching, f"{pattern} is read, refused or unknown to Kafka"
        explained.update(matching)
    assert rest == explained


def test_kafkas_defaults_can_all_be_written_out(kafka, tmp_path):
    defaults = {name: definition.default for name, definition in kafka.keys.items()}
    # Kafka itself treats these differently once they are in the file.
    del defaults["broker.id"], defaults["listener.security.protocol.map"]
    file = tmp_path / "server.properties"
    file.write_text(text_of(defaults | COMBINED))
    assert not kafka.judge(file).faults
    verdict = check_config(file)
    assert (verdict.faults, verdict.warnings) == ([], [])


def test_a_command_warns_of_a_key_that_no_client_of_kafkas_has(kafka, tmp_path):
    settings = dict.fromkeys(kafka.client_keys, "") | {"securty.protocol": "SSL"}
    # The command ends at this fault, before it connects.
    file = write_properties(tmp_path / "client", settings | {"security.protocol": "none"})
    address = f"127.0.0.1:{free_ports(1)[0]}"
    output = keelson("topics", "--bootstrap-server", address, "--command-config", file, "--list")
    assert re.findall(r'unknown setting "(.*)"; .* is (.*)', output.stderr) == [
        ("securty.protocol", "security.protocol")
    ]
