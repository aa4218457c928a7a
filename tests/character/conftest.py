import pytest

from rmlab.fight.progress import watching


@pytest.fixture(autouse=True)
def quiet():
    with watching(lambda done: None):
        yield
