"""SCRAM credentials and delegation tokens, as Kafka's own tools and brokers use them."""

import base64
import hmac
import io
import re
import shutil

import pytest

from tests.cluster.harness.cluster import SMALL_BROKER
from tests.cluster.harness.credentials import SCRAM_MODULE
from tests.cluster.harness.errors import (
    TOKEN_NOT_FOUND,
    TOKEN_OWNER_MISMATCH,
    TOKEN_REQUEST_NOT_ALLOWED,
)
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import envelope, read_response, request_bytes

SECRET = "not # a comment"


def forward(cluster, user, api, request):
    reply = cluster.leader().ask("Envelope", envelope(request_bytes(api, request), user))
    return read_response(api, io.BytesIO(reply["response_data"]))


def test_a_kafka_broker_accepts_each_kind_of_login(make_quorum, agent, tmp_path):
    tokens = {"delegation.token.secret.key": SECRET}
    first_user = ["--add-scram", "SCRAM-SHA-256=[name=alice,password=first]"]
    cluster = make_quorum(1, settings=tokens, format_flags=first_user)
    secured = f"127.0.0.1:{free_ports(1)[0]}"
    broker = cluster.add_broker(SMALL_BROKER | tokens)
    broker.configure(
        {
            "listeners": f"PLAINTEXT://{broker.address},SASL_PLAINTEXT://{secured}",
            "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,"
            "SASL_PLAINTEXT:SASL_PLAINTEXT",
            "sasl.enabled.mechanisms": "SCRAM-SHA-256,SCRAM-SHA-512",
            "listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config": f"{SCRAM_MODULE};",
            "listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config": f"{SCRAM_MODULE};",
        }
    )
    cluster.start()

    def logs_in(bits, user, password, options=""):
        """With Kafka's client, and with ours."""
        file = tmp_path / "client.properties"
        file.write_text(
            f"security.protocol=SASL_PLAINTEXT\nsasl.mechanism=SCRAM-SHA-{bits}\n"
            f'sasl.jaas.config={SCRAM_MODULE} username="{user}" password="{password}" {options};\n'
        )
        flags = ["--bootstrap-server", secured, "--command-config", file]
        by_kafka = agent.tool("topics", *flags, "--list").status == 0
        return by_kafka, keelson("features", *flags, "describe").status == 0

    def alter_bob(*change):
        cluster.tool("configs", "--alter", "--user", "bob", *change).checked()

    assert all(logs_in(256, "alice", "first"))
    alter_bob("--add-config", "SCRAM-SHA-512=[password=second]")
    wait_for("bob to log in", lambda: all(logs_in(512, "bob", "second")))
    alter_bob("--delete-config", "SCRAM-SHA-512")
    wait_for("bob to be turned away", lambda: not any(logs_in(512, "bob", "second")))

    token = forward(cluster, "alice", "CreateDelegationToken", {})
    password = base64.b64encode(token["hmac"]).decode()
    login = (256, token["token_id"], password, 'tokenauth="true"')
    wait_for("the token to log in", lambda: all(logs_in(*login)))


def test_a_token_is_renewed_and_then_swept_away(make_quorum):
    settings = {
        "delegation.token.secret.key": SECRET,
        "delegation.token.expiry.check.interval.ms": 100,
    }
    cluster = make_quorum(1, settings=settings)
    cluster.start()
    assert (
        cluster.leader().ask("CreateDelegationToken", {})["error_code"] == TOKEN_REQUEST_NOT_ALLOWED
    )
    renewers = [{"principal_type": "User", "principal_name": "bob"}]
    token = forward(cluster, "alice", "CreateDelegationToken", {"renewers": renewers})
    assert token["hmac"] == hmac.digest(SECRET.encode(), token["token_id"].encode(), "sha512")
    assert token["expiry_timestamp_ms"] - token["issue_timestamp_ms"] == 86_400_000

    def renew(user):
        return forward(cluster, user, "RenewDelegationToken", {"hmac": token["hmac"]})["error_code"]

    wait_for("bob to renew it", lambda: renew("bob") == 0)
    assert renew("eve") == TOKEN_OWNER_MISMATCH
    request = {"hmac": token["hmac"], "expiry_time_period_ms": 0}
    assert forward(cluster, "alice", "ExpireDelegationToken", request)["error_code"] == 0
    wait_for("it to be removed", lambda: renew("eve") == TOKEN_NOT_FOUND)
    assert SECRET not in cluster.leader().log()


@pytest.mark.keelson_only
def test_a_controller_describes_scram_users(make_quorum):
    user = "SCRAM-SHA-512=[name=alice,password=first,iterations=5000]"
    cluster = make_quorum(1, format_flags=["--add-scram", user])
    cluster.start()
    cluster.write("after the first records")
    [alice] = cluster.leader().ask("DescribeUserScramCredentials", {})["results"]
    assert alice["user"] == "alice"
    assert alice["credential_infos"] == [{"mechanism": 2, "iterations": 5000}]


@pytest.mark.keelson_only
def test_add_scram_writes_what_kafkas_writes(make_quorum, agent):
    cluster = make_quorum(1)
    [node] = cluster.controllers
    flags = [
        *("-S", 'SCRAM-SHA-256=[name=alice,salt="c2FsdA==",password=" a=b "]'),
        *("-S", "SCRAM-SHA-512=[name=bob,salt=c2FsdA==,password=secret,iterations=8192]"),
        *("-S", "SCRAM-SHA-512=[name=carol,salt=c2FsdA==,saltedpassword=c2FsdGVk]"),
    ]

    def credentials_from(tool):
        shutil.rmtree(node.data)
        command = ("storage", "format", "-t", cluster.id, "-c", node.config, *flags)
        assert tool(*command, "--release-version", "3.4").status == 1
        tool(*command).checked()
        return re.findall(r".type.:.USER_SCRAM.*", agent.dump(node.snapshots()))

    kafkas = credentials_from(agent.tool)
    assert len(kafkas) == 3
    assert credentials_from(keelson) == kafkas
