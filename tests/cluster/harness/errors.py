"""The error codes that the tests expect."""

from typing import Any

UNKNOWN_SERVER_ERROR = -1
OFFSET_OUT_OF_RANGE = 1
UNKNOWN_TOPIC = 3
NOT_LEADER = 6
NOT_ENOUGH_REPLICAS = 19
INCONSISTENT_GROUP_PROTOCOL = 23
TOPIC_DENIED = 29
GROUP_DENIED = 30
CLUSTER_DENIED = 31
ILLEGAL_SASL_STATE = 34
INVALID_CONFIG = 40
NOT_CONTROLLER = 41
INVALID_REQUEST = 42
POLICY_VIOLATION = 44
SECURITY_DISABLED = 54
TOKEN_NOT_FOUND = 62
TOKEN_OWNER_MISMATCH = 63
TOKEN_REQUEST_NOT_ALLOWED = 64
TOKEN_DENIED = 65
THROTTLED = 89
INVALID_REGISTRATION = 119


def errors_in(value: Any) -> set[int]:
    """Every error code in a response, at any depth, but for 0."""
    if isinstance(value, dict):
        return ({value.get("error_code", 0)} | errors_in(list(value.values()))) - {0}
    return set().union(*map(errors_in, value)) if isinstance(value, list) else set()
