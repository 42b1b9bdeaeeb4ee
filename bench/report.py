"""Figures as a table in Markdown."""

from collections.abc import Sequence

from bench.figure import Figure
from tests.cluster.harness.node import Kind

COLUMNS = ["Work", "Kafka (worst)", "Keelson (worst)", "Ratio", "Target"]


def rounded(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f}"


def result(figure: Figure, system: Kind) -> str:
    if system not in figure.samples:
        return "-"
    worst = f" ({rounded(figure.worst(system))})" if len(figure.samples[system]) > 1 else ""
    return f"{rounded(figure.median(system))} {figure.unit}{worst}"


def target(figure: Figure) -> str:
    verdict = {True: ", met", False: ", **missed**", None: ""}[figure.meets_target()]
    if figure.at_most:
        return f"{rounded(figure.at_most)} {figure.unit}{verdict}"
    return f"{figure.times:g}{verdict}" if figure.times else "-"


def table(figures: Sequence[Figure]) -> str:
    rows = [COLUMNS, ["---", *["--:"] * 4]]
    for figure in figures:
        ratio = figure.ratio()
        results = [result(figure, system) for system in (Kind.KAFKA, Kind.KEELSON)]
        rows.append([figure.work, *results, rounded(ratio) if ratio else "-", target(figure)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
