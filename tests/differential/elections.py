"""Requests that are not sent, because Kafka could elect a replica with less data than ours does.

docs/compatibility.md lists each case.
"""

from tests.cluster.harness.wire import Message
from tests.differential.side import Call
from tests.differential.state import BROKER, LOST, MIGRATING, TOPIC, UNASSIGNED, State

UNCLEAN = "unclean.leader.election.enable"
NO_LEADER = -1


def may_elect_differently(state: State, call: Call) -> bool:
    request = call.request
    match call.api:
        case "ElectLeaders":
            is_unclean = request["election_type"] == 1
            return any(winners_differ(state, each, is_unclean) for each in state.all("partition"))
        case "BrokerHeartbeat":
            broker_id = request["broker_id"]
            if state.get(("broker", broker_id), {}).get("fenced"):
                return not request.get("want_fence") and differs_on_arrival(state, broker_id)
            leaves = any(map(request.get, ("want_fence", "want_shut_down", "offline_log_dirs")))
            return leaves and differs_on_departure(state, broker_id)
        case "BrokerRegistration" | "UnregisterBroker":
            return differs_on_departure(state, request["broker_id"])
        case "AssignReplicasToDirs":
            broker_id = request["broker_id"]
            return differs_on_departure(state, broker_id) or any(
                may_begin_anew(state, state[key], broker_id, home["id"])
                for home in request["directories"]
                for topic in home["topics"]
                for each in topic["partitions"]
                if (key := ("partition", topic["topic_id"], each["partition_index"])) in state
            )
        case "AlterPartitionReassignments":
            return any(
                winners_differ(state, each, False) or cancels_uncleanly(state, each)
                for topic in request["topics"]
                for each in state.partitions_of(topic["name"])
                if each["partition_id"] == topic["partitions"][0]["partition_index"]
            )
    return False


def allows_unclean(state: State, partition: Message) -> bool:
    name = state["topic", partition["topic_id"]]["name"]
    resources = (TOPIC, name), (BROKER, "1"), (BROKER, "")
    return any("true" in state.get(("config", *each, UNCLEAN), "").lower() for each in resources)


def is_online(state: State, partition: Message, broker_id: int) -> bool:
    broker = state.get(("broker", broker_id))
    directory = partition["directories"][partition["replicas"].index(broker_id)]
    return broker is not None and directory in [*broker["log_dirs"], UNASSIGNED, MIGRATING]


def is_active(state: State, broker_id: int) -> bool:
    broker = state["broker", broker_id]
    return not (broker["fenced"] or broker["in_controlled_shutdown"])


def winners_differ(
    state: State,
    partition: Message,
    is_unclean: bool,
    arriving: int | None = None,
    leaving: int | None = None,
) -> bool:
    replicas, elr = partition["replicas"], set(partition["eligible_leader_replicas"])
    online = [each for each in replicas if each != leaving and is_online(state, partition, each)]
    able = [each for each in online if each == arriving or is_active(state, each)]
    if not able or set(able) & (set(partition["isr"]) - {leaving} or elr):
        return False
    last_leaders = [each for each in able if each in partition["last_known_elr"]]
    # Kafka goes on waiting for an eligible replica that has been removed.
    if last_leaders and elr - set(replicas) and not (elr & set(replicas)) - {leaving}:
        return True
    originals = [each for each in able if each not in partition["adding_replicas"]]
    return is_unclean and [*last_leaders, *originals, *able][0] != able[0]


def differs_on_arrival(state: State, broker_id: int) -> bool:
    return any(
        winners_differ(state, each, allows_unclean(state, each), arriving=broker_id)
        for each in state.all("partition")
    )


def differs_on_departure(state: State, broker_id: int) -> bool:
    return any(
        winners_differ(state, each, allows_unclean(state, each), leaving=broker_id)
        for each in state.all("partition")
        if broker_id in each["replicas"] + each["eligible_leader_replicas"]
    )


def may_begin_anew(state: State, partition: Message, broker_id: int, directory: bytes) -> bool:
    """Kafka takes a replica in a new directory to have all that it had in the lost one."""
    if broker_id not in partition["replicas"] or ("broker", broker_id) not in state:
        return False
    known = [*state["broker", broker_id]["log_dirs"], UNASSIGNED, MIGRATING, LOST]
    eligible = partition["isr"] + partition["eligible_leader_replicas"]
    return (directory not in known or not is_online(state, partition, broker_id)) and (
        partition["leader"] == NO_LEADER or broker_id in eligible
    )


def cancels_uncleanly(state: State, partition: Message) -> bool:
    """Kafka falls back on the first replica, even if another is known to have more."""
    known = partition["eligible_leader_replicas"] + partition["last_known_elr"]
    return (
        bool(known)
        and set(partition["isr"]) <= set(partition["adding_replicas"])
        and allows_unclean(state, partition)
    )
