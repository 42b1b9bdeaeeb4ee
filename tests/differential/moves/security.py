"""ACLs, SCRAM credentials and delegation tokens."""

from collections.abc import Iterator
from dataclasses import replace

from tests.cluster.harness.wire import Message
from tests.differential.aliases import HOUR_MS, Alias
from tests.differential.moves.world import USERS, Move, World
from tests.differential.pair import ADMIN
from tests.differential.side import Call

ANY = 1
TOPIC, GROUP, CLUSTER, USER = 2, 3, 4, 7
MATCH, LITERAL, PREFIXED = 2, 3, 4
DENY, ALLOW = 2, 3
ALL, LAST_OPERATION = 2, 14
RESOURCES = (
    *[(CLUSTER, "kafka-cluster", LITERAL)] * 3,
    (TOPIC, "*", LITERAL),
    (TOPIC, "a", LITERAL),
    (TOPIC, "d", PREFIXED),
    (GROUP, "gr", PREFIXED),
    (USER, "User:bob", LITERAL),
)
HOSTS = ("*", "*", "127.0.0.1", "127.0.0.2", "127.0.0.0/8", "127.1.0.0/16", "::1/128")


def acl(world: World) -> Message:
    odd = [(CLUSTER, "other", LITERAL), (TOPIC, "", LITERAL)]
    resource_type, name, pattern_type = world.mostly(world.choice(RESOURCES), *odd)
    return {
        "resource_type": resource_type,
        "resource_name": name,
        "resource_pattern_type": pattern_type,
        "principal": world.mostly(f"User:{world.choice([*USERS, '*'])}", "alice", "Group:a", ""),
        "host": world.mostly(world.choice(HOSTS), "", "127.0.0.0/33", "127.0.0.0/"),
        "operation": world.choice([ALL, world.randint(ALL, LAST_OPERATION)]),
        "permission_type": world.choice([ALLOW, ALLOW, ALLOW, DENY]),
    }


def acl_filter(world: World) -> Message:
    like = world.any("acl") or acl(world)

    def loosened(field: str, wildcard: object) -> object:
        return wildcard if world.chance(0.4) else like[field]

    return {
        "resource_type_filter": loosened("resource_type", ANY),
        "resource_name_filter": world.choice([None, like["resource_name"], "d.e"]),
        "pattern_type_filter": world.choice([ANY, MATCH, LITERAL, PREFIXED]),
        "principal_filter": loosened("principal", None),
        "host_filter": loosened("host", None),
        "operation": loosened("operation", ANY),
        "permission_type": loosened("permission_type", ANY),
    }


def create_acls(world: World) -> Iterator[Call]:
    yield world.forwarded("CreateAcls", creations=world.several(lambda: acl(world)))


def delete_acls(world: World) -> Iterator[Call]:
    yield world.forwarded("DeleteAcls", filters=world.several(lambda: acl_filter(world)))


def describe_acls(world: World) -> Iterator[Call]:
    yield world.direct("DescribeAcls", **acl_filter(world))


def alter_credentials(world: World) -> Iterator[Call]:
    def credential() -> Message:
        name = world.mostly(world.choice([*USERS, "carol"]), "")
        return {"name": name, "mechanism": world.mostly(world.randint(1, 2), 0, 3)}

    def upsertion() -> Message:
        return credential() | {
            "iterations": world.mostly(world.choice([4096, 16384]), 4095, 16385, -1),
            "salt": world.mostly(world.randbytes(8), b""),
            "salted_password": world.randbytes(world.mostly(32, 1, 200)),
        }

    yield world.forwarded(
        "AlterUserScramCredentials",
        deletions=[credential() for _ in range(world.choice([0, 0, 1]))],
        upsertions=[upsertion() for _ in range(world.choice([0, 1, 1, 2]))],
    )


def from_a_user(world: World, api: str, **request: object) -> Call:
    user = world.mostly(world.choice([ADMIN, *USERS]), None)
    return replace(world.direct(api, **request), user=user, by_token=world.mostly(False, True))


def create_token(world: World) -> Iterator[Call]:
    renewers = [
        {"principal_type": world.mostly("User", "Group"), "principal_name": name}
        for name in world.some(USERS, 0, 2)
    ]
    owner = {"owner_principal_type": "User", "owner_principal_name": world.choice(USERS)}
    yield from_a_user(
        world,
        "CreateDelegationToken",
        **world.choice([{}, owner, owner | {"owner_principal_name": ""}]),
        renewers=renewers,
        max_lifetime_ms=world.choice([-1, 0, 5, 48, 1000]) * HOUR_MS,
    )


def token_hmac(world: World) -> Alias | bytes:
    token = world.any("token")
    return Alias(f"hmac of {token['token_id']}") if token and world.chance(0.9) else b"unknown"


def renew_token(world: World) -> Iterator[Call]:
    period = world.choice([-1, 2, 30, 1000]) * HOUR_MS
    yield from_a_user(world, "RenewDelegationToken", hmac=token_hmac(world), renew_period_ms=period)


def expire_token(world: World) -> Iterator[Call]:
    period = world.choice([-1, -1, 2, 1000]) * HOUR_MS
    yield from_a_user(
        world, "ExpireDelegationToken", hmac=token_hmac(world), expiry_time_period_ms=period
    )


MOVES: dict[Move, int] = {
    create_acls: 5,
    delete_acls: 2,
    describe_acls: 1,
    alter_credentials: 4,
    create_token: 2,
    renew_token: 2,
    expire_token: 2,
}
