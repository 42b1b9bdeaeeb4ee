"""Reads .def files.

A block starts in the first column, and its fields are indented by two:

    request VoteRequest id=52 versions=0-2 flexible=0+
      cluster_id  string?
      voter_id    node     1+ default=-1
      topics      [Topic]
        topic_name  string

A block is a `request`, the `response` that follows it and shares its versions, a `record`, other
versioned `data`, or a `struct` for any message to use. A field has a name and a type, then options:

    [T], T?        an array; nullable
    1+, 0-12       the versions that have it; by default, all those of what encloses it
    tag=N          a tagged field
    nullable=6+    null only in these versions
    default=X      a number, true, min, max or empty; without it, zero, false, empty or null

Fields indented under a field define its type, which later fields of the message may name again.
"""

from dataclasses import dataclass, field
from pathlib import Path

NEWEST = 32767


@dataclass(frozen=True)
class Primitive:
    cpp: str
    wire: str
    wrapped: bool = False  # The C++ type must be named to make one from a number.
    array: str = ""  # The C++ type of an array of them, if not a vector.


PRIMITIVES = {
    "bool": Primitive("bool", "bool"),
    "int8": Primitive("std::int8_t", "int8"),
    "int16": Primitive("std::int16_t", "int16"),
    "uint16": Primitive("std::uint16_t", "uint16"),
    "int32": Primitive("std::int32_t", "int32"),
    "uint32": Primitive("std::uint32_t", "uint32"),
    "int64": Primitive("std::int64_t", "int64"),
    "float64": Primitive("double", "float64"),
    "string": Primitive("std::string", "string"),
    "message": Primitive("std::string", "string"),  # For people: cut short if it is too long.
    "bytes": Primitive("Bytes", "bytes"),
    "records": Primitive("SharedBytes", "records"),
    "batch": Primitive("Bytes", "records"),  # The leader writes its offset into it.
    "log_slice": Primitive("LogSlice", "records"),
    "uuid": Primitive("Uuid", "uuid"),
    "replica_dir": Primitive("Uuid", "uuid", array="ReplicaDirectories"),
    "error": Primitive("ErrorCode", "int16", wrapped=True),
    "node": Primitive("NodeId", "int32", wrapped=True, array="NodeIds"),
    "epoch": Primitive("Epoch", "int32", wrapped=True),
    "offset": Primitive("Offset", "int64", wrapped=True),
    "broker_epoch": Primitive("BrokerEpoch", "int64", wrapped=True),
}


@dataclass(frozen=True)
class Versions:
    low: int = 0
    high: int = NEWEST

    @staticmethod
    def parse(text: str) -> "Versions":
        if text == "none":
            return Versions(NEWEST)
        if text.endswith("+"):
            return Versions(int(text[:-1]))
        low, _, high = text.partition("-")
        return Versions(int(low), int(high or low))


@dataclass
class Field:
    name: str
    type: str
    array: bool
    versions: Versions
    nullable: Versions | None
    tag: int | None
    default: str | None


@dataclass
class Struct:
    name: str
    fields: list[Field] = field(default_factory=list)


@dataclass
class Block(Struct):
    kind: str = "struct"
    id: int = -1
    versions: Versions = Versions()
    flexible: Versions = Versions()
    nested: list[Struct] = field(default_factory=list)  # Each before those that use it.


def parse_field(words: list[str]) -> Field:
    name, spelled, *rest = words
    options = dict((word if "=" in word else f"versions={word}").split("=") for word in rest)
    if unknown := options.keys() - {"versions", "nullable", "tag", "default"}:
        raise ValueError(f"unknown option {unknown.pop()}")
    return Field(
        name=name,
        type=spelled.strip("[]?"),
        array=spelled.startswith("["),
        versions=Versions.parse(options.get("versions", "0+")),
        nullable=Versions.parse(options.get("nullable", "0+")) if spelled.endswith("?") else None,
        tag=int(options["tag"]) if "tag" in options else None,
        default=options.get("default"),
    )


def parse_block(words: list[str], earlier: list[Block]) -> Block:
    kind, name, *rest = words
    if kind == "struct":
        return Block(name)
    if kind == "response":
        request = earlier[-1]
        return Block(name, [], kind, request.id, request.versions, request.flexible)
    options = dict(word.split("=") for word in rest)
    versions, flexible = Versions.parse(options["versions"]), Versions.parse(options["flexible"])
    return Block(name, [], kind, int(options.get("id", -1)), versions, flexible)


def parse(path: Path) -> list[Block]:
    blocks: list[Block] = []
    enclosing: list[Struct] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        depth = (len(line) - len(line.lstrip())) // 2
        try:
            if depth == 0:
                blocks.append(parse_block(words, blocks))
                enclosing = [blocks[-1]]
                continue
            if depth > len(enclosing):
                enclosing.append(Struct(enclosing[-1].fields[-1].type))
                blocks[-1].nested.insert(0, enclosing[-1])
            del enclosing[depth:]
            enclosing[-1].fields.append(parse_field(words))
        except (ValueError, KeyError, IndexError) as error:
            raise SystemExit(f"{path}:{number}: cannot read this line: {error}") from error
    return blocks
