"""Work that goes on beside a test."""

import threading
from collections.abc import Callable
from typing import Self


class Background:
    """Runs each task in a thread for the length of a `with` block, whose end sets `_done`."""

    def __init__(self, *tasks: Callable[[], None]) -> None:
        self._done = threading.Event()
        self._threads = [threading.Thread(target=task) for task in tasks]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        for thread in self._threads:
            thread.join()
