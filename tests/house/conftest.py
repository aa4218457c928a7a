import pytest

from tests.helpers import with_table


@pytest.fixture(scope="session")
def flat(tmp_path_factory):
    """A mace misses up to a total of 50, and does 10 hits and a C from there on, against any armor."""
    return with_table(tmp_path_factory.mktemp("flat"), "mace", {"1-50": "0", "51-150": "10C"})
