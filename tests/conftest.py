import pytest

from tests.cluster.harness.node import Kind


def pytest_addoption(parser):
    parser.addoption(
        "--controllers",
        type=Kind,
        choices=list(Kind),
        default=Kind.KEELSON,
        help="kafka puts Kafka's controllers in Keelson's place, to test the tests",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("controllers") == Kind.KAFKA:
        ours = [item for item in items if item.get_closest_marker("keelson_only")]
        config.hook.pytest_deselected(items=ours)
        items[:] = [item for item in items if item not in ours]
