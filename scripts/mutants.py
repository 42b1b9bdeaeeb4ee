"""Shows that the simulator catches each deliberate bug in tests/mutants.

Usage: mutants.py [NAME...]

Every patch must apply. Those that are named, or else all, are built in a copy of the sources.
"""

import filecmp
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COPY = ROOT / "build" / "mutants"
SOURCES = [
    "CMakeLists.txt",
    "CMakePresets.json",
    "bench",
    "cmake",
    "codegen",
    "packaging",
    "src",
    "tests",
]
# The first seed, and as many as `make test` runs.
QUORUM_SEEDS = (1, 2000)
DATA_SEEDS = (10**12, 300)


def run(*command: object) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=COPY, capture_output=True, text=True, check=False)


def must(*command: object) -> None:
    if (result := run(*command)).returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")


def copy_sources() -> None:
    """Touches only what differs, so that the next build is short."""

    def files(top: Path) -> set[Path]:
        found = (path for name in SOURCES for path in [top / name, *(top / name).rglob("*")])
        return {path.relative_to(top) for path in found if path.is_file()}

    wanted = files(ROOT)
    for name in files(COPY) - wanted:
        (COPY / name).unlink()
    for name in wanted:
        (COPY / name).parent.mkdir(parents=True, exist_ok=True)
        if not (COPY / name).exists() or not filecmp.cmp(ROOT / name, COPY / name, shallow=False):
            shutil.copyfile(ROOT / name, COPY / name)


def apply(patch: Path, *flags: str) -> None:
    must("patch", "--strip=1", "--fuzz=0", "--no-backup-if-mismatch", *flags, "--input", patch)


def detection(first: int, count: int) -> str | None:
    """How the copy fails, if it does."""
    must("cmake", "--build", "--preset", "release", "--target", "simulate", "sim_test")
    if (scenarios := run("build/release/sim_test", "--gtest_fail_fast")).returncode != 0:
        # One that crashes is the last to have started.
        failed = re.findall(r"FAILED  \] (\S+)", scenarios.stdout)
        started = re.findall(r"RUN +\] (\S+)", scenarios.stdout)
        return f"the scenario {failed[0] if failed else started[-1]}"
    if (hunt := run("build/release/simulate", "hunt", first, count)).returncode != 0:
        lines = hunt.stderr.splitlines()
        seed = next(line.split()[1] for line in lines if line.startswith("Seed "))
        cause = next((line for line in lines if not line.startswith("Seed ")), "a crash")
        return f"seed {seed}: {cause.strip()}"
    return None


def main(names: list[str]) -> int:
    patches = {patch.stem: patch for patch in sorted((ROOT / "tests/mutants").glob("*.patch"))}
    if unknown := set(names) - set(patches):
        sys.exit(f"there is no {', '.join(unknown)}; choose from {', '.join(patches)}")
    copy_sources()
    for patch in patches.values():
        apply(patch, "--dry-run")
    must("cmake", "--preset", "release")
    if cause := detection(QUORUM_SEEDS[0], 20) or detection(DATA_SEEDS[0], 20):
        sys.exit(f"the code fails without any patch, in {cause}")

    survivors = 0
    for name in names or patches:
        apply(patches[name])
        is_in_broker = "+++ b/src/broker/" in patches[name].read_text()
        cause = detection(*(DATA_SEEDS if is_in_broker else QUORUM_SEEDS))
        apply(patches[name], "--reverse")
        print(f"{name}: {f'caught by {cause}' if cause else 'SURVIVED'}", flush=True)
        survivors += cause is None
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
