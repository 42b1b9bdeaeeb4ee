"""Names, the same on both sides, for the values that each controller chooses for itself."""

import hmac
import time
from typing import Any

from tests.differential.records import Record

TOKEN_SECRET = "a secret"
HOUR_MS = 3_600_000
ACL_FIELDS = ("resource_type", "resource_name", "pattern_type", "principal", "host", "operation")


class Alias(str):
    """Stands for a random id."""


class Position(int):
    """Stands for an offset. It counts only the records that requests have caused."""


class Aliases:
    def __init__(self) -> None:
        self.offsets: list[int] = []
        self._started_ms = time.time_ns() // 1_000_000
        self._aliases: dict[bytes | str, Alias] = {}
        self._originals: dict[Alias, bytes | str] = {}

    def learn(self, record: Record) -> None:
        """Names the ids that `record` brings in, by what they stand for and when."""
        fields = record.fields
        if record.name == "TopicRecord":
            self._name(fields["topic_id"], f"topic {fields['name']}", numbered=True)
        elif record.name == "AccessControlEntryRecord":
            binding = " ".join(str(fields[name]) for name in (*ACL_FIELDS, "permission_type"))
            self._name(fields["id"], f"acl {binding}", numbered=False)
        elif record.name == "DelegationTokenRecord" and fields["token_id"] not in self._aliases:
            token = self._name(fields["token_id"], "token", numbered=True)
            digest = hmac.digest(TOKEN_SECRET.encode(), fields["token_id"].encode(), "sha512")
            self._name(digest, f"hmac of {token}", numbered=False)

    def hide(self, value: Any, field: str = "") -> Any:
        """A record or a response with aliases in it."""
        if isinstance(value, dict):
            return {name: self.hide(inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            return [self.hide(inner, field) for inner in value]
        if isinstance(value, bytes | str):
            return self._aliases.get(value, value)
        if field == "broker_epoch" and value > 0:
            return Position(self.offsets.index(value))
        if "timestamp" in field and value > 0:
            # Periods are asked for in whole hours, and a run takes minutes at most.
            return f"hour {round((value - self._started_ms) / HOUR_MS)}"
        return value

    def reveal(self, value: Any) -> Any:
        """A request without aliases."""
        if isinstance(value, dict):
            return {name: self.reveal(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [self.reveal(inner) for inner in value]
        if isinstance(value, Alias):
            return self._originals[value]
        return self.offsets[value] if isinstance(value, Position) else value

    def _name(self, original: bytes | str, stem: str, numbered: bool) -> Alias:
        earlier = sum(alias.startswith(f"{stem} #") for alias in self._originals)
        alias = Alias(f"{stem} #{earlier + 1}" if numbered else stem)
        self._aliases[original], self._originals[alias] = alias, original
        return alias
