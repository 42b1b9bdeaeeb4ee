"""What counts as agreement, and how a difference is told."""

from collections.abc import Iterator
from typing import Any

from tests.cluster.harness.wire import Message
from tests.differential.state import State

# Each controller words its own messages and keeps its own time and offsets.
INCIDENTAL = {"error_message", "documentation", "throttle_time_ms", "finalized_features_epoch"}
# Other lists of structures are sets, or hold their own keys.
ORDERED = {("CreateAcls", "results"), ("DeleteAcls", "filter_results"), ("*", "synonyms")}
# The name of the topic whose replicas the controllers place, each at random.
PLACED = "placed"


def essence(api: str, value: Any, field: str = "") -> Any:
    """What a client may rely on in a response."""
    if isinstance(value, dict):
        return {k: essence(api, v, k) for k, v in value.items() if k not in INCIDENTAL}
    if (api, field) == ("CreateTopics", "topic_id") and isinstance(value, bytes):
        return any(value)  # When only validating, each makes up an id that no record has.
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return value
    items = [essence(api, item) for item in value]
    return items if {(api, field), ("*", field)} & ORDERED else sorted(items, key=subject_first)


def subject_first(item: Message) -> tuple[str, str]:
    return repr([value for name, value in item.items() if name != "error_code"]), repr(item)


def without_placement(state: State) -> State:
    def shape(partition: Message) -> Message:
        return {
            "replicas": len(set(partition["replicas"])),
            "led by the first in sync": partition["isr"][:1] == [partition["leader"]],
            "epochs": (partition["leader_epoch"], partition["partition_epoch"]),
        }

    placed = (k for k in state if k[0] == "partition" and k[1].startswith(f"topic {PLACED} "))
    return State(state | {key: shape(state[key]) for key in placed})


def differences(expected: Any, actual: Any, path: str = "") -> Iterator[str]:
    """One line for each innermost part that differs."""
    if expected == actual:
        return
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in expected | actual:
            yield from differences(expected.get(key), actual.get(key), f"{path} {key}")
    elif not (isinstance(expected, list) and isinstance(actual, list)) or is_flat(expected, actual):
        yield f"{path}: expected {expected!r}, got {actual!r}"
    elif len(expected) == len(actual):
        for index, pair in enumerate(zip(expected, actual, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    else:
        yield from (f"{path} lacks {item}" for item in expected if item not in actual)
        yield from (f"{path} also has {item}" for item in actual if item not in expected)
        yield f"{path}: expected {len(expected)} items, got {len(actual)}"


def is_flat(*lists: list[Any]) -> bool:
    return not any(isinstance(item, dict) for items in lists for item in items)
