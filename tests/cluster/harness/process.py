"""A child process with a log file."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from signal import Signals

from tests.cluster.harness.waiting import DEADLINE

# So that no child outlives a test run that is itself killed.
DIE_WITH_PARENT = ("setpriv", "--pdeathsig", "KILL")


class Process:
    """May be started again once it has ended. Every run appends to the same log."""

    def __init__(self, name: str, command: Sequence[object], log_file: Path) -> None:
        self.name = name
        self.command = [str(word) for word in command]
        self.log_file = log_file
        self.environment: dict[str, str] = {}  # Beyond our own.
        self.paused = False
        self._child: subprocess.Popen[bytes] | None = None
        self._bytes_of_earlier_runs = 0

    @property
    def started(self) -> bool:
        return self._child is not None

    @property
    def exited(self) -> bool:
        return self._running().poll() is not None

    @property
    def pid(self) -> int:
        return self._running().pid

    def start(self) -> None:
        assert not self.started, f"{self.name} is already running"
        with self.log_file.open("ab") as log:
            self._bytes_of_earlier_runs = log.tell()
            self._child = subprocess.Popen(
                [*DIE_WITH_PARENT, *self.command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | self.environment,
                process_group=0,
            )

    def signal(self, which: Signals) -> None:
        self._running().send_signal(which)

    def stop(self, how: Signals = Signals.SIGTERM) -> int:
        self.signal(how)
        return self.wait()

    def kill(self) -> None:
        if self.started:
            self.stop(Signals.SIGKILL)

    def wait(self) -> int:
        status = self._running().wait(DEADLINE)
        self._child, self.paused = None, False
        return status

    def pause(self) -> None:
        self.signal(Signals.SIGSTOP)
        # The signal only starts to stop its threads.
        os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        self.paused = True

    def resume(self) -> None:
        self.signal(Signals.SIGCONT)
        self.paused = False

    def check_alive(self) -> None:
        """Raises if the process has ended without being asked to."""
        if self._child and (status := self._child.poll()) is not None:
            raise RuntimeError(f"{self.name} exited with status {status}:\n{self.log_tail(10)}")

    def log(self) -> str:
        return self.log_file.read_text(errors="replace") if self.log_file.exists() else ""

    def log_of_this_run(self) -> str:
        return self.log_file.read_bytes()[self._bytes_of_earlier_runs :].decode(errors="replace")

    def log_tail(self, lines: int = 40) -> str:
        return "\n".join(line[:300] for line in self.log().splitlines()[-lines:])

    def _running(self) -> subprocess.Popen[bytes]:
        assert self._child, f"{self.name} is not running"
        return self._child
