"""What each side makes of a file."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tests.cluster.harness.programs import java_command, keelson


@dataclass(frozen=True)
class Definition:
    type: str
    default: str | None
    valid: str  # In Kafka's words, such as "[1,...]".


@dataclass(frozen=True)
class Verdict:
    faults: list[str]
    warnings: list[str]
    advertised: dict[str, str]  # By listener. An empty host stands for the machine's name.


class KafkasParser:
    def __enter__(self) -> Self:
        command = java_command(str(Path(__file__).with_name("KafkasParser.java")))
        command.insert(-3, "-Dorg.slf4j.simpleLogger.logFile=/dev/null")
        self._jvm = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        definitions = self._answer()
        self.keys = {name: Definition(*row) for name, row in definitions["node"].items()}
        self.client_keys = definitions["client"]
        return self

    def __exit__(self, *_: object) -> None:
        self._jvm.communicate()

    def judge(self, file: Path) -> Verdict:
        print(file, file=self._jvm.stdin, flush=True)
        answer = self._answer()
        faults = [answer["refusal"]] if "refusal" in answer else []
        return Verdict(faults, [], answer.get("advertised", {}))

    def _answer(self) -> Any:
        assert self._jvm.stdout
        return json.loads(self._jvm.stdout.readline())


def check_config(file: Path) -> Verdict:
    output = keelson("check-config", file)
    faults = re.findall(r"(?m)^error: .*?: (.*)", output.stdout)
    assert output.status == (1 if faults else 0), output
    return Verdict(
        faults,
        re.findall(r"(?m)^warning: .*?: (.*)", output.stdout),
        dict(re.findall(r"advertises (\S+)://(\S*:\d+)", output.stdout)),
    )
