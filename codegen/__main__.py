"""Usage: python3 -m codegen DEFINITIONS.def OUTPUT_FOLDER"""

import sys
from pathlib import Path

from codegen.codecs import source
from codegen.definitions import parse
from codegen.structs import header


def main(definitions: Path, folder: Path) -> None:
    blocks = parse(definitions)
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, generate in ((".h", header), (".cpp", source)):
        lines = [f"// Generated from {definitions.name}.", *generate(definitions.stem, blocks), ""]
        (folder / (definitions.stem + suffix)).write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
