"""Requests that are not sent, because Kafka is known to mishandle them.

docs/compatibility.md lists each case.
"""

from collections.abc import Iterator

from tests.cluster.harness.wire import Message
from tests.differential.comparing import PLACED
from tests.differential.elections import is_online, may_elect_differently
from tests.differential.side import Call
from tests.differential.state import BROKER, ELR_LISTS, TOPIC, State

FIRST_LEVEL_WITH_SCRAM = 11
ELR_FEATURE = "eligible.leader.replicas.version"


def trips_kafka(state: State, call: Call) -> bool:
    if may_elect_differently(state, call):
        return True
    request = call.request
    match call.api:
        case "AlterConfigs" | "IncrementalAlterConfigs":
            return any(
                may_clear_an_elr(state, call.api, each) or is_ignored(each)
                for each in request["resources"]
            )
        case "CreatePartitions":
            return any(has_uneven_partitions(state, topic["name"]) for topic in request["topics"])
        case "BrokerRegistration" | "UnregisterBroker":
            return would_elect_a_stranger(state, request["broker_id"])
        case "AssignReplicasToDirs":
            return leads_but_may_not(state, request["broker_id"])
        case "DeleteTopics":
            return any(has_an_empty_isr(state, topic) for topic in request["topics"])
        case "UpdateFeatures":
            return any(strands_an_elr(state, each) for each in request["feature_updates"])
        case "AlterPartitionReassignments":
            return any(confuses_a_reassignment(state, topic) for topic in request["topics"])
        case "BrokerHeartbeat":
            return changes_state_and_directories(state, request)
        case "AlterClientQuotas":
            return repeats_an_entity(request["entries"])
        case "CreateTopics":
            return [topic["name"] for topic in request["topics"]] == [PLACED] and any(
                broker["in_controlled_shutdown"] and not broker["fenced"]
                for broker in state.all("broker")
            )
    return False


def without_configs_of(snapshot: State, deleted_topics: set[str]) -> State:
    """Kafka keeps the configs of a topic whose creation and deletion it replays in one go.

    A new topic of that name would inherit them, so no such name is used again.
    """
    gone = deleted_topics - {topic["name"] for topic in snapshot.all("topic")}
    leftovers = {("config", TOPIC, name) for name in gone}
    return State({key: value for key, value in snapshot.items() if key[:3] not in leftovers})


def may_clear_an_elr(state: State, api: str, resource: Message) -> bool:
    """Kafka's index of ELRs keeps the members, and faults once their topic has been deleted."""
    keys = [config["name"] for config in resource["configs"]]
    if api != "AlterConfigs" and "min.insync.replicas" not in keys:
        return False
    target = resource["resource_type"], resource["resource_name"]
    return any(
        target in ((BROKER, ""), (TOPIC, state["topic", partition["topic_id"]]["name"]))
        for partition in state.all("partition")
        if partition["eligible_leader_replicas"]
    )


def is_ignored(resource: Message) -> bool:
    """Kafka's controller stores these, and then overlooks them."""
    if resource["resource_type"] == BROKER and resource["resource_name"].startswith("0"):
        return any(config["name"] == "min.insync.replicas" for config in resource["configs"])
    applies_here = resource["resource_type"] == BROKER and resource["resource_name"] in ("", "1")
    per_broker = ["listener.name.a.ssl.key.password", "cordoned.log.dirs"]
    per_broker += ["leader.replication.throttled.rate"] * (resource["resource_name"] == "1")
    return applies_here and any(config["name"] in per_broker for config in resource["configs"])


def has_uneven_partitions(state: State, name: str) -> bool:
    """Kafka takes the replication factor from whichever partition its hash table has first."""
    return len({len(partition["replicas"]) for partition in state.partitions_of(name)}) > 1


def has_an_empty_isr(state: State, wanted: Message) -> bool:
    """Kafka's index of directories keeps such a partition, and faults once one of them fails."""
    topic = state.get(("topic", wanted.get("topic_id")), wanted)
    return any(not partition["isr"] for partition in state.partitions_of(topic.get("name", "")))


def would_elect_a_stranger(state: State, leaving: int) -> bool:
    """Kafka faults if it falls back on a last known leader that is no longer a replica."""
    return any(
        set(each["isr"] + each["eligible_leader_replicas"]) <= {leaving}
        for each in state.all("partition")
        if not set(each["last_known_elr"]) <= set(each["replicas"])
    )


def leads_but_may_not(state: State, broker_id: int) -> bool:
    """If it moves to an offline directory, Kafka takes the leadership away twice."""
    broker = state.get(("broker", broker_id))
    return broker is not None and any(
        broker["in_controlled_shutdown"] or not is_online(state, each, broker_id)
        for each in state.all("partition")
        if each["leader"] == broker_id
    )


def scram_anchors(state: State) -> Iterator[Call]:
    """Kafka's image loses the credentials that follow the removal of a mechanism's last one.

    So one user is never removed. Its name comes first in a Java hash table.
    """
    if state.level() >= FIRST_LEVEL_WITH_SCRAM:
        user = {"name": "p", "iterations": 4096, "salt": b"salt", "salted_password": b"secret"}
        for mechanism in (each for each in (1, 2) if ("scram", "p", each) not in state):
            upsertion = user | {"mechanism": mechanism}
            yield Call("AlterUserScramCredentials", {"upsertions": [upsertion]})


def strands_an_elr(state: State, update: Message) -> bool:
    """With the feature off, Kafka's snapshots lose the lists that its log still has."""
    turns_off = (update["feature"], update["max_version_level"]) == (ELR_FEATURE, 0)
    return turns_off and any(each[name] for each in state.all("partition") for name in ELR_LISTS)


def confuses_a_reassignment(state: State, topic: Message) -> bool:
    [wanted] = topic["partitions"]
    return wanted["replicas"] is not None and any(
        goes_astray(partition, set(wanted["replicas"]))
        for partition in state.partitions_of(topic["name"])
        if partition["partition_id"] == wanted["partition_index"]
    )


def goes_astray(partition: Message, target: set[int]) -> bool:
    adding, removing = target - set(partition["replicas"]), set(partition["replicas"]) - target
    in_order = [replica for replica in partition["replicas"] if replica in removing]
    return bool(
        # Kafka sorts those to be removed, and so changes which would win an unclean election.
        (partition["leader"] < 0 and in_order != sorted(removing))
        # It would be taken to have every record, though it starts out empty.
        or any(adding.intersection(partition[name]) for name in ELR_LISTS)
        # Kafka forgets that the earlier move's replicas are new.
        or (adding and partition["adding_replicas"])
        # Where the new list is empty, Kafka keeps that of the earlier move.
        or (not removing and partition["removing_replicas"])
        # Kafka would wait for ever for a replica that is no longer wanted.
        or removing.intersection(partition["adding_replicas"])
    )


def changes_state_and_directories(state: State, heartbeat: Message) -> bool:
    """Kafka decides each of the two without regard to the other."""
    broker = state.get(("broker", heartbeat["broker_id"]))
    if broker is None or not heartbeat.get("offline_log_dirs"):
        return False
    return bool(broker["fenced"] != heartbeat["want_fence"] or broker["in_controlled_shutdown"])


def repeats_an_entity(entries: list[Message]) -> bool:
    """Kafka applies the first entry, yet reports that it failed."""
    entities = {
        frozenset({part["entity_type"]: part["entity_name"] for part in entry["entity"]}.items())
        for entry in entries
    }
    return len(entities) < len(entries)
