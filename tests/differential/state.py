"""The state that records add up to, in a form that can be compared.

Both controllers' snapshots are checked against this replay, so it is tested as they are.
"""

from typing import Any

from tests.cluster.harness.wire import Message

Key = tuple[Any, ...]

TOPIC, BROKER, BROKER_LOGGER, CLIENT_METRICS, GROUP = 2, 4, 8, 16, 32
MIGRATING, UNASSIGNED, LOST = (number.to_bytes(16) for number in range(3))
ELR_LISTS = ("eligible_leader_replicas", "last_known_elr")
PARTITION_LISTS = ("replicas", "isr", "adding_replicas", "removing_replicas", "directories")


def in_any_order(items: list[Any] | None) -> list[Any] | None:
    return None if items is None else sorted(items, key=repr)


class State(dict[Key, Any]):
    """Keys start with the kind of thing that they name. Values are replaced, never changed."""

    def all(self, kind: str) -> list[Any]:
        keys = sorted((key for key in self if key[0] == kind), key=repr)
        return [self[key] for key in keys]

    def partitions_of(self, topic_name: str) -> list[Message]:
        ids = [topic["topic_id"] for topic in self.all("topic") if topic["name"] == topic_name]
        return [partition for partition in self.all("partition") if partition["topic_id"] in ids]

    def configured_topics(self) -> set[str]:
        return {key[2] for key in self if key[:2] == ("config", TOPIC)}

    def level(self, feature: str = "metadata.version") -> int:
        return int(self.get(("feature", feature), 0))

    def replay(self, name: str, record: Message) -> None:
        match name.removesuffix("Record"):
            case "FeatureLevel":
                self._put(("feature", record["name"]), record["feature_level"] or None)
            case "RegisterBroker":
                self._put_node(("broker", record["broker_id"]), record)
            case "BrokerRegistrationChange":
                self._change_broker(record)
            case "UnregisterBroker":
                del self["broker", record["broker_id"]]
            case "RegisterController":
                self._put_node(("controller", record["controller_id"]), record)
            case "UnregisterController":
                del self["controller", record["controller_id"]]
            case "Topic":
                self["topic", record["topic_id"]] = record
            case "RemoveTopic":
                self._remove_topic(record["topic_id"])
            case "Partition":
                self._put_partition(record)
            case "PartitionChange":
                self._change_partition(record)
            case "ClearElr":
                self._clear_elr(record["topic_name"])
            case "Config":
                resource = record["resource_type"], record["resource_name"]
                self._put(("config", *resource, record["name"]), record["value"])
            case "ClientQuota":
                entity = sorted(tuple(part.values()) for part in record["entity"])
                value = None if record["remove"] else record["value"]
                self._put(("quota", *entity, record["key"]), value)
            case "ProducerIds":
                self["next producer id",] = record["next_producer_id"]
            case "AccessControlEntry":
                self["acl", record["id"]] = record
            case "RemoveAccessControlEntry":
                del self["acl", record["id"]]
            case "UserScramCredential":
                self["scram", record["name"], record["mechanism"]] = record
            case "RemoveUserScramCredential":
                del self["scram", record["name"], record["mechanism"]]
            case "DelegationToken":
                self["token", record["token_id"]] = record
            case "RemoveDelegationToken":
                del self["token", record["token_id"]]
            case other:
                assert other in ("BeginTransaction", "EndTransaction", "NoOp"), other

    def _put(self, key: Key, value: object) -> None:
        if value is None:
            self.pop(key, None)
        else:
            self[key] = value

    def _put_node(self, key: Key, node: Message) -> None:
        unordered = node.keys() & {"end_points", "features", "log_dirs", "cordoned_log_dirs"}
        self[key] = node | {name: in_any_order(node[name]) for name in unordered}

    def _change_broker(self, change: Message) -> None:
        key = "broker", change["broker_id"]
        broker = dict(self[key])
        assert change["broker_epoch"] == broker["broker_epoch"]
        for flag in ("fenced", "in_controlled_shutdown"):
            if change[flag]:
                broker[flag] = change[flag] > 0
        if change["log_dirs"]:
            broker["log_dirs"] = change["log_dirs"]
        if change["cordoned_log_dirs"] is not None:
            broker["cordoned_log_dirs"] = change["cordoned_log_dirs"]
        self._put_node(key, broker)

    def _remove_topic(self, topic_id: str) -> None:
        name = self.pop(("topic", topic_id))["name"]
        for key in list(self):
            if key[:2] == ("partition", topic_id) or key[:3] == ("config", TOPIC, name):
                del self[key]

    def _put_partition(self, partition: Message) -> None:
        tidied = {name: sorted(partition[name] or []) for name in ELR_LISTS}
        if set(partition["directories"]) <= {MIGRATING}:
            tidied["directories"] = [MIGRATING] * len(partition["replicas"])
        self["partition", partition["topic_id"], partition["partition_id"]] = partition | tidied

    def _change_partition(self, change: Message) -> None:
        partition = dict(self["partition", change["topic_id"], change["partition_id"]])
        for name in (*PARTITION_LISTS, *ELR_LISTS):
            if change[name] is not None:
                partition[name] = change[name]
        if change["leader_recovery_state"] != -1:
            partition["leader_recovery_state"] = change["leader_recovery_state"]
        if change["leader"] != -2:
            partition["leader"] = change["leader"]
            partition["leader_epoch"] += 1
        partition["partition_epoch"] += 1
        self._put_partition(partition)

    def _clear_elr(self, topic_name: str) -> None:
        for partition in self.all("partition"):
            named = topic_name in ("", self["topic", partition["topic_id"]]["name"])
            if named and any(partition[name] for name in ELR_LISTS):
                epoch = {"partition_epoch": partition["partition_epoch"] + 1}
                self._put_partition(partition | dict.fromkeys(ELR_LISTS) | epoch)
