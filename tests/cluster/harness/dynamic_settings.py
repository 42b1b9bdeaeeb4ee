"""Changing the settings of nodes that run."""

from collections.abc import Mapping

from tests.cluster.harness.endpoint import Endpoint
from tests.cluster.harness.wire import Message

NODE = 4  # The type of resource.
SET, DELETE = 0, 1
CLUSTER = ""
ENV_PROVIDER = {
    "config.providers": "env",
    "config.providers.env.class": "org.apache.kafka.common.config.provider.EnvVarConfigProvider",
}


def alteration(target: int | str, settings: Mapping[str, object]) -> Message:
    """For a node's id, or CLUSTER. A value of None deletes the setting."""
    configs = [
        {"name": name, "config_operation": DELETE}
        if value is None
        else {"name": name, "config_operation": SET, "value": str(value)}
        for name, value in settings.items()
    ]
    return {
        "resources": [{"resource_type": NODE, "resource_name": str(target), "configs": configs}]
    }


def refusal(through: Endpoint, target: int | str, settings: Mapping[str, object]) -> str | None:
    """Makes the change, or else says why not."""
    with through.connect() as connection:
        response = connection.call("IncrementalAlterConfigs", alteration(target, settings))
    [outcome] = response["responses"]
    return f"{outcome['error_code']}: {outcome['error_message']}" if outcome["error_code"] else None


def alter(through: Endpoint, target: int | str, settings: Mapping[str, object]) -> None:
    if reason := refusal(through, target, settings):
        raise RuntimeError(reason)
