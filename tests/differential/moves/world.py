"""What a move may know, and its dice."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from tests.cluster.harness.wire import BLOCKS, Message
from tests.differential.aliases import Position
from tests.differential.pair import ADMIN, Pair
from tests.differential.side import Call
from tests.differential.state import State

T = TypeVar("T")

BROKER_IDS = range(10, 15)
UNKNOWN_BROKER = 99
UNKNOWN_ID = b"no such topic id"
USERS = ("alice", "bob")


class World(random.Random):
    def __init__(self, seed: str, pair: Pair) -> None:
        super().__init__(seed)
        self.pair = pair
        self.started_at = 0  # The first position that the running controllers wrote.
        self.config_defaults: dict[int, dict[str, str | None]] = {}  # By resource type and key.

    @property
    def state(self) -> State:
        return self.pair.kafka.state

    @property
    def end(self) -> Position:
        return Position(len(self.pair.kafka.aliases.offsets))

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def mostly(self, usual: T, *odd: T) -> T:
        return self.choice(odd) if self.chance(0.06) else usual

    def some(self, items: Sequence[T], least: int = 1, most: int = 3) -> list[T]:
        return self.sample(items, min(len(items), self.randint(least, most)))

    def several(self, make: Callable[[], T]) -> list[T]:
        return [make() for _ in range(self.mostly(self.choice([1, 1, 2, 3]), 0, 5))]

    def with_repeats(self, items: list[T]) -> list[T]:
        return self.mostly(items, items + items[:1])

    def any(self, kind: str) -> Any:
        """One of the things of that kind in the state, if there are any."""
        return self.choice(self.state.all(kind) or [None])

    def sender(self, broker_id: int | None = None) -> Message:
        """The id and the epoch by which a broker signs its requests."""
        broker = self.state.get(("broker", broker_id)) or self.any("broker")
        if broker is None:
            return {"broker_id": UNKNOWN_BROKER, "broker_epoch": 0}
        signature = {name: broker[name] for name in ("broker_id", "broker_epoch")}
        odd = [{"broker_id": UNKNOWN_BROKER}, {"broker_epoch": -1}, {"broker_epoch": 1}]
        return signature | self.mostly({}, *odd)

    def topic_name(self) -> str:
        topic = self.any("topic")
        return self.mostly(topic["name"] if topic else "absent", "absent", "", "no/name")

    def name_of(self, partition: Message) -> str:
        return str(self.state["topic", partition["topic_id"]]["name"])

    def direct(self, api: str, **request: object) -> Call:
        """At any version."""
        versions = BLOCKS[f"{api}Request"].versions
        version = self.choice([versions.high, self.randint(versions.low, versions.high)])
        return Call(api, request, version)

    def forwarded(self, api: str, **request: object) -> Call:
        """Direct as well, or on behalf of a user who may lack the right."""
        user = self.choices([None, ADMIN, self.choice(USERS)], [4, 4, 1])[0]
        return Call(api, request, self.direct(api).version, user)


# Its later calls see what its earlier ones have done.
Move = Callable[[World], Iterator[Call]]
