"""Tables of waits, in Markdown."""

import statistics
from collections.abc import Mapping, Sequence

from tests.cluster.harness.node import Kind

Waits = Mapping[Kind, list[float]]

WAIT_COLUMNS = ["Kafka median", "Kafka worst", "Keelson median", "Keelson worst", "Ratio"]


def ratio(waits: Waits) -> float | None:
    """How many times shorter Keelson's median is, if both systems ran."""
    if len(waits) < len(Kind):
        return None
    return statistics.median(waits[Kind.KAFKA]) / statistics.median(waits[Kind.KEELSON])


def wait_cells(waits: Waits) -> list[str]:
    cells = [
        f"{summary(waits[system]):,.1f} ms" if system in waits else "-"
        for system in (Kind.KAFKA, Kind.KEELSON)
        for summary in (statistics.median, max)
    ]
    return [*cells, f"{times:.1f}" if (times := ratio(waits)) else "-"]


def table(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, cells)) for cells in zip(columns, *rows, strict=True)]
    rule = ["-" * (width - 1) + ":" for width in widths]
    lines = (" | ".join(map(str.rjust, row, widths)) for row in (columns, rule, *rows))
    return f"{title}\n\n" + "\n".join(f"| {line} |" for line in lines)
