import pytest

from tests.cluster.harness.node import Kind


def seed_range(text):
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def pytest_addoption(parser):
    parser.addoption(
        "--controllers",
        type=Kind,
        choices=list(Kind),
        default=Kind.KEELSON,
        help="kafka puts Kafka's controllers in Keelson's place, to test the tests",
    )
    parser.addoption(
        "--seeds",
        type=seed_range,
        default="1",
        help="the seed of the random tests, or a range such as 1-50",
    )
    parser.addoption("--faults", type=int, default=12, help="how many each random test makes")
    parser.addoption("--busy-seconds", type=int, default=5, help="how long the cores are saturated")


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", metafunc.config.getoption("seeds"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("controllers") == Kind.KAFKA:
        ours = [item for item in items if item.get_closest_marker("keelson_only")]
        config.hook.pytest_deselected(items=ours)
        items[:] = [item for item in items if item not in ours]
