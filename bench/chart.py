"""The ratios as bars on a logarithmic scale, in SVG."""

import math
from collections.abc import Sequence
from html import escape

from bench.figure import Figure
from bench.report import rounded

AXIS_X, DECADE, DECADES, ROW, TOP = 420, 100, 4, 22, 50


def x_of(ratio: float) -> int:
    return round(AXIS_X + DECADE * min(max(math.log10(ratio), 0), DECADES))


def text(x: int, y: int, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def box(x: int, y: int, width: int, height: int, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{colour}"/>'


def chart(figures: Sequence[Figure]) -> str:
    bars = [(figure, ratio) for figure in figures if (ratio := figure.ratio())]
    width, bottom = AXIS_X + DECADE * DECADES + 40, TOP + ROW * len(bars)
    parts = [box(0, 0, width, bottom + 10, "white")]
    parts.append(text(AXIS_X, 18, "Times better than Kafka. A tick marks the target."))
    for ratio_line in (10**power for power in range(DECADES + 1)):
        parts.append(text(x_of(ratio_line), TOP - 10, f"{ratio_line:,}", "middle"))
        parts.append(box(x_of(ratio_line), TOP - 4, 1, bottom - TOP + 4, "#ddd"))
    for y, (figure, ratio) in zip(range(TOP, bottom, ROW), bars, strict=True):
        colour = "#d9822b" if figure.meets_target() is False else "#4a90c2"
        parts.append(text(AXIS_X - 8, y + 13, figure.work, "end"))
        parts.append(box(AXIS_X, y, x_of(ratio) - AXIS_X, ROW - 6, colour))
        if figure.times:
            parts.append(box(x_of(figure.times) - 1, y - 2, 2, ROW - 2, "black"))
        parts.append(text(x_of(max(ratio, figure.times or 0)) + 6, y + 13, rounded(ratio)))
    size = f'width="{width}" height="{bottom + 10}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])
