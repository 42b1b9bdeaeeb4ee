"""One result, and what it is held against."""

import statistics
from collections import defaultdict
from dataclasses import dataclass, field

from tests.cluster.harness.node import Kind


@dataclass
class Figure:
    work: str
    unit: str
    times: float | None = None  # How much better than Kafka's our median must be.
    at_most: float | None = None
    more_is_better: bool = False
    samples: dict[Kind, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add(self, system: Kind, *samples: float) -> None:
        self.samples[system] += samples

    def median(self, system: Kind) -> float:
        return statistics.median(self.samples[system])

    def worst(self, system: Kind) -> float:
        return (min if self.more_is_better else max)(self.samples[system])

    def ratio(self) -> float | None:
        """How many times better Keelson's median is, if both systems ran."""
        if len(self.samples) < len(Kind):
            return None
        ratio = self.median(Kind.KAFKA) / self.median(Kind.KEELSON)
        return 1 / ratio if self.more_is_better else ratio

    def meets_target(self) -> bool | None:
        if self.at_most and Kind.KEELSON in self.samples:
            return self.median(Kind.KEELSON) <= self.at_most
        ratio = self.ratio()
        return ratio >= self.times if ratio and self.times else None
