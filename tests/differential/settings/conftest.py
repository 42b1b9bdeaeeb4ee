import pytest

from tests.differential.settings.judges import KafkasParser


@pytest.fixture(scope="session")
def kafka():
    with KafkasParser() as parser:
        yield parser
