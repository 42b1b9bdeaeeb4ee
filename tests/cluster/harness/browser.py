"""Headless Chromium, driven through its DevTools pipe."""

import base64
import json
import os
import select
import signal
import subprocess
from pathlib import Path
from typing import Any, Self

from tests.cluster.harness.process import DIE_WITH_PARENT
from tests.cluster.harness.waiting import DEADLINE

CHROMIUM = os.environ.get("CHROMIUM") or "chromium-headless-shell"
FLAGS = (
    "--headless",
    "--no-sandbox",  # It opens only our own page, and may have to run as root.
    "--disable-gpu",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-pipe",
    "--window-size=1100,720",
)


class Browser:
    """With one tab. `events` are all that the tab has reported so far."""

    def __init__(self, folder: Path) -> None:
        on_descriptors_3_and_4 = ("sh", "-c", 'exec "$@" 3<&0 4>&1 <&- >&2', "sh")
        command = (CHROMIUM, *FLAGS, f"--user-data-dir={folder / 'profile'}")
        with (folder / "chromium.log").open("wb") as log:
            self._child = subprocess.Popen(
                [*DIE_WITH_PARENT, *on_descriptors_3_and_4, *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
                process_group=0,
            )
        self.events: list[dict[str, Any]] = []
        self._unread = b""
        self._session: dict[str, str] = {}
        tab = self._call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self._call("Target.attachToTarget", targetId=tab, flatten=True)
        for domain in ("Network", "Runtime"):
            self._call(f"{domain}.enable")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.killpg(self._child.pid, signal.SIGKILL)
        self._child.communicate()

    def open(self, url: str) -> None:
        self._call("Page.navigate", url=url)

    def evaluate(self, script: str) -> Any:
        return self._call("Runtime.evaluate", expression=script, returnByValue=True)["result"].get(
            "value"
        )

    def text(self, selector: str) -> str:
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.textContent") or ""

    def screenshot(self, file: Path) -> None:
        file.write_bytes(base64.b64decode(self._call("Page.captureScreenshot")["data"]))

    def _call(self, method: str, **parameters: object) -> Any:
        requests, replies = self._child.stdin, self._child.stdout
        assert requests and replies
        request = {"id": 1, "method": method, "params": parameters, **self._session}
        requests.write(json.dumps(request).encode() + b"\0")
        while True:
            while b"\0" not in self._unread:
                if not select.select([replies], [], [], 3 * DEADLINE)[0] or not (
                    more := replies.read(1 << 20)
                ):
                    raise RuntimeError(f"Chromium hung or died in {method}")
                self._unread += more
            text, self._unread = self._unread.split(b"\0", 1)
            if "id" in (message := json.loads(text)):
                return message["result"]
            self.events.append(message)
