"""Files as people write them: sound ones, with a few changes that may or may not be slips."""

import re
from collections.abc import Callable, Iterator, Mapping
from random import Random

from tests.differential.settings.judges import Definition

# A value of None leaves the key out.
Settings = dict[str, str | None]
Keys = Mapping[str, Definition]

CONTROLLER: Settings = {
    "process.roles": "controller",
    "node.id": "1",
    "listeners": "CONTROLLER://:9093",
    "controller.listener.names": "CONTROLLER",
    "controller.quorum.voters": "1@127.0.0.1:19093,2@127.0.0.2:19093",
}
COMBINED = CONTROLLER | {
    "process.roles": "broker,controller",
    "listeners": "PLAINTEXT://:9092,CONTROLLER://:9093",
}
BROKER = CONTROLLER | {"process.roles": "broker", "node.id": "3", "listeners": "PLAINTEXT://:9092"}
TWO_LISTENERS = CONTROLLER | {
    "listeners": "OTHER://0.0.0.0:9094,CONTROLLER://:9093",
    "controller.listener.names": "CONTROLLER,OTHER",
}
JAAS = (
    "org.apache.kafka.common.security.plain.PlainLoginModule required "
    'username="a" password="b" user_a="b";'
)
SASL: Settings = {
    "listener.security.protocol.map": "CONTROLLER:SASL_PLAINTEXT,PLAINTEXT:SASL_PLAINTEXT",
    "inter.broker.listener.name": "PLAINTEXT",
    "sasl.enabled.mechanisms": "PLAIN",
    "sasl.mechanism.controller.protocol": "PLAIN",
    "sasl.mechanism.inter.broker.protocol": "PLAIN",
    "listener.name.controller.plain.sasl.jaas.config": JAAS,
    "listener.name.plaintext.plain.sasl.jaas.config": JAAS,
}
# Laid over one of those.
SET_UPS: list[Settings] = [
    {},
    {"controller.quorum.voters": None, "controller.quorum.bootstrap.servers": "localhost:9093"},
    {"listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,OTHER:PLAINTEXT"},
    SASL,
]

NAMES = ["CONTROLLER", "CONTROLLER", "PLAINTEXT", "PLAINTEXT", "OTHER", "controller", "Plaintext"]
HOSTS = ["", "", "0.0.0.0", "localhost", "127.0.0.1", "[::1]", "::1", "[::]", "local*host"]
PORTS = ["9092", "9093", "9094", "9095", "0", "19093"] * 4 + ["65536", "-1", "+1", "", "port"]
PROTOCOLS = ["PLAINTEXT"] * 6 + ["plaintext", "SASL_PLAINTEXT", "TLS"]
IDS = ["1", "1", "2", "3", "4", "01", "+1", "-1", "one", ""]
LIMITS = {"SHORT": 2**15, "INT": 2**31, "LONG": 2**63}


def address(rng: Random) -> str:
    return f"{rng.choice(HOSTS)}:{rng.choice(PORTS)}"


def listener(rng: Random) -> str:
    return f"{rng.choice(NAMES)}://{address(rng)}"


def peer(rng: Random) -> str:
    return rng.choice(["", "", "", "CONTROLLER://", " "]) + address(rng)


# The settings that only make sense together, and how to draw an item for each.
ITEMS: dict[str, Callable[[Random], str]] = {
    "listeners": listener,
    "advertised.listeners": listener,
    "controller.quorum.voters": lambda rng: f"{rng.choice(IDS)}@{peer(rng)}",
    "controller.quorum.bootstrap.servers": peer,
    "controller.listener.names": lambda rng: rng.choice(NAMES),
    "early.start.listeners": lambda rng: rng.choice(NAMES),
    "listener.security.protocol.map": lambda rng: f"{rng.choice(NAMES)}:{rng.choice(PROTOCOLS)}",
    "process.roles": lambda rng: rng.choice(["broker", "controller", "Controller", "leader"]),
    "log.dirs": lambda rng: rng.choice(["/a", "/b", "c"]),
    "sasl.enabled.mechanisms": lambda rng: rng.choice(["PLAIN", "plain", "GSSAPI"]),
    "max.connections.per.ip.overrides": lambda rng: f"{rng.choice(HOSTS)}:{rng.choice(IDS)}",
}
WORDS = {
    "node.id": IDS,
    "broker.id": IDS,
    "inter.broker.listener.name": NAMES,
    "security.inter.broker.protocol": PROTOCOLS,
    "controller.quorum.auto.join.enable": ["true"],
}


def values_for(definition: Definition) -> list[str]:
    """Values of the key's type on either side of each of its limits, and some that are not."""
    values: list[object] = ["", "many", *filter(None, [definition.default])]
    if definition.type in LIMITS:
        limit = LIMITS[definition.type]
        named = re.findall(r"-?\d+", f"{definition.valid} {definition.default}")
        values += [int(number) + step for number in named for step in (-1, 0, 1)]
        values += [-2, -1, 0, 1, limit - 1, limit, "1.0"]
    elif definition.type == "DOUBLE":
        values += ["0", "-0.1", ".5", "0.6", "1.5", "1e6", "5d"]
    elif definition.type == "BOOLEAN":
        values += ["true", "FALSE", "1"]
    elif definition.type == "CLASS":
        values.remove("many")  # Only the JVM that runs a node can tell whether it has a class.
    elif definition.type != "PASSWORD":
        words = re.findall(r"\w+", definition.valid)
        values += [*words, *map(str.swapcase, words)]
        values += [f"{word}," for word in words[:1]] + [f"{word},{word}" for word in words[:1]]
    return list(dict.fromkeys(map(str, values)))


def change_a_list(rng: Random, settings: Settings) -> None:
    key = rng.choice([*ITEMS, *list(ITEMS)[:3] * 3])
    items = (settings.get(key) or "").split(",") if settings.get(key) else []
    place = rng.randrange(len(items) + 1)
    match rng.choice(["add", "add", "move", "move", "replace", "drop", "repeat", "comma"]):
        case "add":
            items.insert(place, ITEMS[key](rng))
        case "move":  # The same listener or voter, at another address.
            items[:1] = [re.sub(r"(?<=[/@])[^/@]*$", address(rng), item) for item in items[:1]]
            items = items or [ITEMS[key](rng)]
            rng.shuffle(items)
        case "replace":
            items[place : place + 1] = [ITEMS[key](rng)]
        case "drop":
            del items[place : place + 1]
        case "repeat":
            items += items[:1]
        case "comma":
            items.insert(place, "")
    settings[key] = ",".join(items)


def change(rng: Random, settings: Settings, keys: Keys) -> None:
    match rng.choice(["list"] * 6 + ["word", "value", "remove"]):
        case "list":
            change_a_list(rng, settings)
        case "word":
            key = rng.choice(list(WORDS))
            settings[key] = rng.choice(WORDS[key])
        case "value":
            key = rng.choice(list(keys))
            settings[key] = rng.choice(values_for(keys[key]))
        case "remove":
            settings[rng.choice(list(settings))] = None


def text_of(settings: Settings) -> str:
    return "".join(f"{key}={value}\n" for key, value in settings.items() if value is not None)


def as_typed(rng: Random, settings: Settings) -> str:
    lines = []
    for key, value in settings.items():
        if value is not None:
            value = value.replace(",", rng.choice([",", ",", " , ", ",\\\n    "]))
            end = rng.choice([""] * 60 + [" ", "\t", " # ours"])
            lines.append(key + rng.choice(["=", "=", " = ", ": "]) + value + end)
    rng.shuffle(lines)
    start = rng.choice([""] * 30 + ["# Ours\n", "\ufeff"])
    return (start + "\n".join(lines)).replace("\n", rng.choice(["\n", "\r\n"]))


def random_file(rng: Random, keys: Keys) -> str:
    settings = rng.choice([CONTROLLER, COMBINED, BROKER, TWO_LISTENERS]) | rng.choice(SET_UPS)
    for _ in range(rng.choice([1, 1, 2, 3])):
        change(rng, settings, keys)
    return as_typed(rng, settings)


def files_with_one_value(rng: Random, keys: Keys, per_key: int) -> Iterator[str]:
    for name, definition in keys.items():
        values = values_for(definition)
        for value in rng.sample(values, min(per_key, len(values))):
            yield text_of(rng.choice([CONTROLLER, COMBINED, BROKER]) | {name: value})
