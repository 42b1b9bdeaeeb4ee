"""Waiting for what a cluster does in its own time."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Long enough that only a fault reaches it, even on a busy machine.
DEADLINE = 20.0


def wait_for(what: str, probe: Callable[[], T | None], deadline: float = DEADLINE) -> T:
    """The first true value that `probe` returns."""
    give_up = time.monotonic() + deadline
    while not (value := probe()):
        if time.monotonic() > give_up:
            raise TimeoutError(f"waited {deadline:.0f} s for {what}")
        time.sleep(0.05)
    return value
