"""Where Keelson and Kafka are, and how to run them."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / os.environ.get("KEELSON_BUILD", "build/release")
KEELSON = Path(os.environ.get("KEELSON", BUILD / "keelson")).absolute()
KAFKA_VERSION = os.environ.get("KAFKA_VERSION", "4.4.0")
KAFKA_JARS = ROOT / "build" / "kafka" / KAFKA_VERSION

# For processes that live a minute and share a few cores: start soon, never mind peak speed.
QUICK_JVM = (
    "-Xmx512m",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-XX:-PrintWarnings",
    "-Xlog:disable",
)
# These print every setting, or lines for each write, and so bury what explains a failure.
CHATTY_LOGGERS = (
    "kafka.server.ClientQuotaManager",
    "org.apache.kafka.common.config",
    "org.apache.kafka.controller.ClientQuotaControlManager",
    "org.apache.kafka.server.quota",
)
# What Kafka's own start script chooses.
STOCK_JVM = (
    "-Xms1G",
    "-Xmx1G",
    "-server",
    "-XX:+UseG1GC",
    "-XX:MaxGCPauseMillis=20",
    "-XX:InitiatingHeapOccupancyPercent=35",
    "-XX:+ExplicitGCInvokesConcurrent",
    "-XX:MaxInlineLevel=15",
)


@dataclass(frozen=True)
class Output:
    """What a command left behind."""

    status: int
    stdout: str
    stderr: str

    def checked(self) -> str:
        if self.status != 0:
            raise RuntimeError(f"exit status {self.status}:\n{self.stdout}{self.stderr}")
        return self.stdout


def kafka_jars(release: str) -> Path:
    jars = KAFKA_JARS.with_name(release)
    if not jars.is_dir():
        raise FileNotFoundError(f"{jars} is missing; `make test` fetches it")
    return jars


def class_archive(release: str) -> Path:
    return ROOT / "build" / "cache" / "java" / f"{release}.jsa"


def quick_jvm(release: str) -> tuple[str, ...]:
    """A JVM that cannot use the archive, as after an update, silently goes without."""
    archive = class_archive(release)
    shared = [f"-XX:SharedArchiveFile={archive}"] if archive.exists() else []
    return (*QUICK_JVM, *shared)


def java_command(
    main: str,
    flags: tuple[str, ...] | None = None,
    classes: Path | None = None,
    release: str = KAFKA_VERSION,
) -> list[str]:
    class_path = f"{kafka_jars(release)}/*" + (f":{classes}" if classes else "")
    logging = ["showDateTime=true", "dateTimeFormat=HH:mm:ss.SSS", "showShortLogName=true"]
    logging += [f"log.{logger}=warn" for logger in CHATTY_LOGGERS]
    properties = [f"-Dorg.slf4j.simpleLogger.{setting}" for setting in logging]
    return ["java", *(flags or quick_jvm(release)), *properties, "-cp", class_path, main]


def run(
    *command: object, timeout: float = 60, stdin: str | None = None, **environment: str
) -> Output:
    result = subprocess.run(
        [str(word) for word in command],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=timeout,
        env=os.environ | environment,
        check=False,
    )
    return Output(result.returncode, result.stdout, result.stderr)


def keelson(command: str, *arguments: object, **environment: str) -> Output:
    return run(KEELSON, command, *arguments, timeout=60, **environment)
