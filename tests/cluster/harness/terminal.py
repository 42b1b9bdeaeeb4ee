"""A command on a pseudo-terminal."""

import os
import select
import subprocess
import time
from typing import Self

from tests.cluster.harness.process import DIE_WITH_PARENT
from tests.cluster.harness.programs import KEELSON
from tests.cluster.harness.waiting import DEADLINE


class Terminal:
    def __init__(self, *arguments: object) -> None:
        self._screen, far_end = os.openpty()
        self.child = subprocess.Popen(
            [*DIE_WITH_PARENT, KEELSON, *map(str, arguments)],
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            env=os.environ | {"TERM": "xterm"},
        )
        os.close(far_end)
        self._unread = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.child.kill()
        self.child.wait()
        os.close(self._screen)

    def type(self, keys: str) -> None:
        os.write(self._screen, keys.encode())

    def read_until(self, text: str) -> str:
        """What has been shown since the last call, up to and with `text`."""
        give_up = time.monotonic() + DEADLINE  # A command that redraws is never silent.
        while text not in self._unread:
            left = give_up - time.monotonic()
            if left <= 0 or not select.select([self._screen], [], [], left)[0]:
                raise TimeoutError(f"waited for {text!r} after {self._unread!r}")
            self._unread += os.read(self._screen, 1 << 16).decode(errors="replace")
        shown, _, self._unread = self._unread.partition(text)
        return shown + text
