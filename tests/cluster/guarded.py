"""A controller with an authorizer, and a request for each API that it guards."""

import contextlib
import io

from tests.cluster.harness.endpoint import CONTROLLERS, DESCRIBE_QUORUM, set_quota
from tests.cluster.harness.errors import CLUSTER_DENIED, errors_in
from tests.cluster.harness.ports import free_ports
from tests.cluster.harness.security import STANDARD_AUTHORIZER
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import BLOCKS, envelope, read_response, request_bytes

ANY = 1
TOPIC, GROUP, CLUSTER = 2, 3, 4
MATCH, LITERAL, PREFIXED = 2, 3, 4
DENY, ALLOW = 2, 3
ALL, READ, WRITE, CREATE, DELETE, ALTER, DESCRIBE, CLUSTER_ACTION = range(2, 10)
DESCRIBE_CONFIGS, ALTER_CONFIGS = 10, 11
TOPIC_CONFIGS, BROKER_CONFIGS, LOGGERS, METRICS_CONFIGS, GROUP_CONFIGS = 2, 4, 8, 16, 32

SETTINGS = {
    "authorizer.class.name": STANDARD_AUTHORIZER,
    "super.users": "User:root; User:admin",
    "allow.everyone.if.no.acl.found": "true",
    # So that only requests write to the log.
    "metadata.max.idle.interval.ms": 0,
    "broker.session.timeout.ms": 3_600_000,
}


def acl(user, operation, kind=CLUSTER, name="kafka-cluster", permission=ALLOW, **others):
    return {
        "resource_type": kind,
        "resource_name": name,
        "resource_pattern_type": LITERAL,
        "principal": f"User:{user}",
        "host": "*",
        "operation": operation,
        "permission_type": permission,
    } | others


def acl_filter(**fields):
    codes = ("resource_type_filter", "pattern_type_filter", "operation", "permission_type")
    return dict.fromkeys(codes, ANY) | fields


def new_topics(*names, partitions=1):
    topics = [{"name": n, "num_partitions": partitions, "replication_factor": 1} for n in names]
    return {"topics": topics, "timeout_ms": 30_000}


ELSEWHERE = {"cluster_id": "another"}  # Raft turns such a request away once it is authorized.
SOFTWARE = {"client_software_name": "a", "client_software_version": "1"}
STRANGER = {"broker_id": 999, "broker_epoch": 1}
SCRAM_USER = {"name": "u", "mechanism": 1, "iterations": 4096, "salt": b"s"}

# The APIs that need one operation on the cluster, each with a request that does no harm.
CLUSTER_APIS = {
    CLUSTER_ACTION: {
        "Fetch": ELSEWHERE,
        "Vote": ELSEWHERE,
        "BeginQuorumEpoch": ELSEWHERE,
        "EndQuorumEpoch": ELSEWHERE,
        "FetchSnapshot": ELSEWHERE,
        "UpdateRaftVoter": ELSEWHERE,
        "Envelope": envelope(request_bytes("AlterClientQuotas", set_quota("x")), "admin"),
        "BrokerRegistration": ELSEWHERE,
        "BrokerHeartbeat": STRANGER,
        "AlterPartition": STRANGER,
        "AllocateProducerIds": STRANGER,
        "AssignReplicasToDirs": STRANGER,
        "ControllerRegistration": {"controller_id": 77, "incarnation_id": b"i" * 16},
    },
    ALTER: {
        "CreateAcls": {"creations": [acl("someone", READ, TOPIC, "somewhere")]},
        "DeleteAcls": {"filters": [acl_filter(principal_filter="User:someone")]},
        "ElectLeaders": {"topic_partitions": [{"topic": "absent", "partitions": [0]}]},
        "AlterPartitionReassignments": {},
        "AlterUserScramCredentials": {"upsertions": [SCRAM_USER | {"salted_password": b"p" * 32}]},
        "UpdateFeatures": {"feature_updates": [{"feature": "absent", "max_version_level": 1}]},
        "UnregisterBroker": {"broker_id": 999},
        "UnregisterController": {"controller_id": 999},
        "AddRaftVoter": ELSEWHERE,
        "RemoveRaftVoter": ELSEWHERE,
        "DescribeCluster": {"endpoint_type": CONTROLLERS},
    },
    DESCRIBE: {
        "DescribeAcls": acl_filter(),
        "ListPartitionReassignments": {},
        "DescribeQuorum": DESCRIBE_QUORUM,
    },
    ALTER_CONFIGS: {"AlterClientQuotas": set_quota("y")},
}
CHECKED_BY_RESOURCE = {
    *("CreateTopics", "DeleteTopics", "CreatePartitions"),
    *("DescribeConfigs", "AlterConfigs", "IncrementalAlterConfigs"),
    *("CreateDelegationToken", "DescribeDelegationToken"),
}
HANDSHAKES = {"ApiVersions", "SaslHandshake", "SaslAuthenticate"}
OPEN = HANDSHAKES | {"RenewDelegationToken", "ExpireDelegationToken"}


class Guarded:
    """One controller with an authorizer. Our own connections are User:ANONYMOUS."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.node = cluster.controllers[0]

    def forward(self, user, api, request, version=None, host=b"\x7f\0\0\1"):
        wrapped = envelope(request_bytes(api, request, version), user)
        response = self.node.ask("Envelope", wrapped | {"client_host_address": host})
        assert response["error_code"] == 0
        return read_response(api, io.BytesIO(response["response_data"]), version)

    def errors(self, user, api, request, **options):
        return errors_in(self.forward(user, api, request, **options))

    def grant(self, *acls):
        assert not self.errors("admin", "CreateAcls", {"creations": acls})
        # Kafka's authorizer learns of a change a little after it is acknowledged.
        probe = acl_filter(principal_filter=acls[-1]["principal"], operation=acls[-1]["operation"])
        probe |= {"resource_name_filter": acls[-1]["resource_name"]}
        wait_for("the ACLs", lambda: self.found(probe) != set())

    def found(self, request):
        """The names of the resources whose ACLs match, or None if we may not ask."""
        response = self.node.ask("DescribeAcls", request)
        names = {resource["resource_name"] for resource in response["resources"]}
        return None if response["error_code"] == CLUSTER_DENIED else names

    @contextlib.contextmanager
    def denying_us(self, operation, *resource):
        self.grant(acl("ANONYMOUS", operation, *resource, permission=DENY))
        yield
        ours = acl_filter(principal_filter="User:ANONYMOUS", permission_type=DENY)
        if operation == CLUSTER_ACTION:
            assert not errors_in(self.node.ask("DeleteAcls", {"filters": [ours]}))
        else:
            assert not self.errors("admin", "DeleteAcls", {"filters": [ours]})
        wait_for("the denial to go", lambda: self.found(ours) == set())

    def log_bytes(self):
        return sum(segment.stat().st_size for segment in self.node.segments())

    @contextlib.contextmanager
    def writing_nothing(self):
        before = self.log_bytes()
        yield
        assert self.log_bytes() == before

    def add_broker(self):
        features = self.node.ask("ApiVersions", SOFTWARE)["supported_features"]
        registration = {
            "broker_id": 101,
            "cluster_id": self.cluster.id,
            "incarnation_id": b"b" * 16,
            "listeners": [{"name": "PLAINTEXT", "host": "127.0.0.1", "port": free_ports(1)[0]}],
            "features": [
                {
                    "name": feature["name"],
                    "min_supported_version": feature["min_version"],
                    "max_supported_version": feature["max_version"],
                }
                for feature in features
            ],
            "log_dirs": [b"d" * 16],
        }
        epoch = self.node.ask("BrokerRegistration", registration)["broker_epoch"]
        beat = {"broker_id": 101, "broker_epoch": epoch, "current_metadata_offset": epoch}
        assert not self.node.ask("BrokerHeartbeat", beat)["is_fenced"]

    def create(self, topic):
        [created] = self.forward("admin", "CreateTopics", new_topics(topic))["topics"]
        assert created["error_code"] == 0
        return created["topic_id"]


def served_by(node):
    names = {b.id: name.removesuffix("Request") for name, b in BLOCKS.items() if "Request" in name}
    keys = {api["api_key"] for api in node.ask("ApiVersions", SOFTWARE)["api_keys"]}
    return {names[key] for key in keys}
