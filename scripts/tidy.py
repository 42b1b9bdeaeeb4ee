"""Runs clang-tidy on our sources, skipping those whose inputs have passed before.

Usage: tidy.py BUILD_FOLDER [FILE_OR_FOLDER...]

Tests are compiled by folder, so they are chosen by folder.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "keelson" / "tidy"
TIDY = "clang-tidy-19"


@dataclass(frozen=True)
class Unit:
    source: Path
    name: Path  # Below the root. A folder's unit is written into the build, but named as if not.
    compiler: str
    flags: list[str]


def units_of(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        compiler, *words = shlex.split(entry["command"])
        # Warnings are the compiler's job, and the two compilers do not agree on them.
        flags = [word for word in words[: words.index("-o")] if not word.startswith("-W")]
        source = Path(entry["file"]).resolve()
        name = source.relative_to(build if source.is_relative_to(build) else ROOT)
        units.append(Unit(source, name, compiler, flags))
    return [unit for unit in units if "generated" not in unit.name.parts]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@cache
def digest_of(file: str | Path) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def fingerprint(unit: Unit, tool_version: str) -> str:
    """Covers all that can change the verdict, and not where the checkout is."""
    rule = output_of(unit.compiler, *unit.flags, "-M", unit.source)
    files = [__file__, str(ROOT / ".clang-tidy"), *shlex.split(rule.replace("\\\n", " "))[1:]]
    facts = [tool_version, *unit.flags, *(f"{file} {digest_of(file)}" for file in files)]
    return hashlib.sha256("\n".join(facts).replace(str(ROOT), "").encode()).hexdigest()


def passes(unit: Unit, tool_version: str) -> bool:
    stamp = PASSED / fingerprint(unit, tool_version)
    if stamp.exists():
        return True
    started = time.monotonic()
    command = [TIDY, "--quiet", str(unit.source), "--", *unit.flags, "-w"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    report = f"{time.monotonic() - started:5.1f} s  {unit.name}"
    if result.returncode != 0:
        print(f"{report}\n{result.stdout}{result.stderr}", flush=True)
        return False
    print(report, flush=True)
    stamp.touch()
    return True


def main(build: Path, *chosen: Path) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    version = output_of(TIDY, "--version").strip().splitlines()[0]
    wanted = chosen or [ROOT]
    units = [u for u in units_of(build) if any(map((ROOT / u.name).is_relative_to, wanted))]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda unit: passes(unit, version), units))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files pass")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(*(Path(argument).resolve() for argument in sys.argv[1:])))
