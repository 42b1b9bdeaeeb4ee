from collections.abc import Iterator

import pytest

from tests.differential.settings.judges import KafkasParser


@pytest.fixture(scope="session")
def kafka() -> Iterator[KafkasParser]:
    with KafkasParser() as parser:
        yield parser
