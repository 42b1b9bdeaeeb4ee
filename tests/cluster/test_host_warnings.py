"""What a node says of a host that its certificate is not for."""

import pytest

from tests.cluster.harness.certificates import LOOPBACK, Format
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.security import mutual_tls

pytestmark = pytest.mark.keelson_only


def test_the_remedies_for_a_host_with_an_underscore_work(make_quorum, authority):
    [node] = make_quorum(1, security=mutual_tls(authority, Format.PEM)).controllers
    named = authority.issue("named", hosts=f"{LOOPBACK},DNS:node_1,DNS:node-1")
    node.configure(named.key_store(Format.PEM))

    def warnings(host):
        node.configure({"advertised.listeners": f"CONTROLLER://{host}:{node.port}"})
        lines = keelson("check-config", node.config).checked().splitlines()
        return "\n".join(line for line in lines if "other nodes reach this one" in line)

    warning = warnings("node_1")
    assert "underscore" in warning and "add the name" not in warning
    assert "add the name" in warnings("node-2")
    assert not warnings("node-1")
    assert "ssl.endpoint.identification.algorithm" in warning
    node.configure({"ssl.endpoint.identification.algorithm": ""})
    assert not warnings("node_1")
