"""Kafka's controller and ours, kept in step."""

import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tests.cluster.harness.errors import errors_in
from tests.cluster.harness.node import Kind
from tests.cluster.harness.programs import keelson
from tests.cluster.harness.state import offset_of
from tests.cluster.harness.waiting import wait_for
from tests.cluster.harness.wire import Message
from tests.differential.comparing import differences, essence, without_placement
from tests.differential.defects import without_configs_of
from tests.differential.side import NODE_ID, Call, Setup, Side
from tests.differential.state import BROKER, Key, State

# Kafka answers these from a copy of its state that trails the commit.
TRAILING_READS = {
    *("ApiVersions", "DescribeAcls", "DescribeCluster", "DescribeConfigs"),
    *("RenewDelegationToken", "ExpireDelegationToken"),
}
ADMIN = "admin"  # A super user. What others may do depends on that same copy.
MARKER_KEY = "log.cleaner.backoff.ms"
STORY_STEPS = 6


class DisagreementError(AssertionError):
    pass


@dataclass(frozen=True)
class Step:
    number: int
    call: Call
    changed: set[Key]


class Pair:
    """Every method raises DisagreementError unless the two behave alike."""

    def __init__(self, folder: Path, setup: Setup, title: str) -> None:
        self.title = title
        self.kafka = Side(folder / "first", Kind.KAFKA, setup)
        self.ours = Side(folder / "second", Kind.KEELSON, setup)
        self.outcomes: dict[str, Counter[int]] = defaultdict(Counter)  # By API and error code.
        self._steps: list[Step] = []
        self._markers = itertools.count(1000)
        self._is_published = False
        self._has_inherited_snapshots = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for side in self.sides:
            side.disconnect()
            side.node.kill()

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.kafka, self.ours

    @property
    def requests(self) -> int:
        return len(self._steps)

    def start(self) -> None:
        for side in self.sides:
            side.start()
        for side in self.sides:
            side.connect()
        self._is_published = False
        self._insist("after starting", list(self._state_differences()))

    def step(self, call: Call) -> Message:
        """Sends `call` to both, and gives the response."""
        if call.api in TRAILING_READS or call.user not in (None, ADMIN):
            self._wait_until_published()
        response = self._compare(call)
        self.outcomes[call.api].update(errors_in(response) or {0})
        if call.user:
            self.outcomes["Envelope"].update(errors_in(response.get("envelope")) or {0})
        return response

    def stop(self) -> None:
        """Also checks the snapshots, of which each side must have one."""
        self._wait_until_published()
        for side in self.sides:
            wait_for(f"a snapshot by {side.node.name}", side.snapshots)
        keelson("storage", "verify", "-c", self.kafka.node.config).checked()
        for side in self.sides:
            side.stop()
            self._insist(f"in the log of {side.node.name}", side.node.faults())
            for file in side.snapshots():
                snapshot = side.read_snapshot(file)
                if side.is_kafka or self._has_inherited_snapshots:
                    snapshot = without_configs_of(snapshot, side.deleted_with_configs)
                found = differences(side.state_before(offset_of(file)), snapshot)
                self._insist(f"between the log and {file}", list(found))

    def cross_over(self, keep_snapshots: bool) -> None:
        """Starts each controller on the directory that the other has just left."""
        for side in self.sides:
            side.hand_over()
            # An old snapshot leaves some of the log to be replayed on top of it.
            for file in side.snapshots()[1 if keep_snapshots else 0 :]:
                file.unlink()
        self._has_inherited_snapshots = keep_snapshots
        self.kafka, self.ours = self.ours, self.kafka
        self.start()

    def _compare(self, call: Call) -> Message:
        before = State(self.kafka.state)
        expected, actual = (self._outcome(side, call) for side in self.sides)
        changed = {
            key
            for side in self.sides
            for key in before.keys() | side.state.keys()
            if before.get(key) != side.state.get(key)
        }
        self._is_published &= not changed
        if found := [*differences(expected, actual), *self._state_differences()]:
            self._insist(f"at step {len(self._steps)}, {call}", found, before, changed)
        self._steps.append(Step(len(self._steps), call, changed))
        response: Message = expected["response"]
        return response

    def _outcome(self, side: Side, call: Call) -> Message:
        try:
            response = side.ask(call)
        except OSError as error:
            raise DisagreementError(f"{self.title}: {side.node.name} dropped {call}") from error
        records = Counter(f"{record.name} v{record.version}" for record in side.new_records())
        response = side.aliases.hide(response)
        if call.api == "DescribeCluster":
            for controller in response.get("brokers", []):
                controller["port"] -= side.node.port * (controller["broker_id"] == NODE_ID)
        return {"response": essence(call.api, response), "records written": dict(records)}

    def _state_differences(self) -> list[str]:
        expected, actual = (without_placement(side.state) for side in self.sides)
        return list(differences(expected, actual, " state"))

    def _wait_until_published(self) -> None:
        """Once Kafka shows a second write, all its parts have seen what came before the first."""
        for _ in range(0 if self._is_published else 2):
            self._publish(str(next(self._markers)))
        self._is_published = True

    def _publish(self, marker: str) -> None:
        cluster = {"resource_type": BROKER, "resource_name": ""}
        write = cluster | {"configs": [{"name": MARKER_KEY, "value": marker}]}
        read = Call("DescribeConfigs", {"resources": [cluster]})
        self._compare(Call("IncrementalAlterConfigs", {"resources": [write]}))

        def is_shown() -> bool:
            configs = self.kafka.ask(read)["results"][0]["configs"]
            return any((c["name"], c["value"]) == (MARKER_KEY, marker) for c in configs)

        wait_for("Kafka to show what it has committed", is_shown)

    def _insist(
        self,
        where: str,
        found: list[str],
        before: State | None = None,
        changed: set[Key] | None = None,
    ) -> None:
        if not found:
            return
        lines = [f"{self.title}: Kafka (expected) and Keelson differ {where}", *found[:20]]
        if before is not None and changed:
            subjects = [key for key in changed if any(str(key) in line for line in found)]
            lines += [f"before it, {key} was {before.get(key)}" for key in subjects[:3]]
            causes = [step for step in self._steps if step.changed.intersection(subjects)]
            lines += [f"by step {step.number}, {step.call}" for step in causes[-STORY_STEPS:]]
        raise DisagreementError("\n".join(lines))
