import pytest
from hypothesis import HealthCheck, settings

import rmlab as rm
from tests import reference

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

COMBINATIONS = [(), ("ars-certo",), ("aernth",), ("ars-certo", "aernth")]


@pytest.fixture(params=COMBINATIONS, ids=lambda layers: "+".join(layers) or "rmss", scope="session")
def layers(request):
    return request.param


@pytest.fixture(scope="session")
def ars():
    return rm.Rules.load("ars-certo")


@pytest.fixture(scope="session")
def aernth():
    return rm.Rules.load("aernth")


@pytest.fixture(scope="session")
def both():
    return rm.Rules.load("ars-certo", "aernth")


@pytest.fixture(scope="session")
def reference_folder():
    if not reference.FOLDER.is_dir():
        pytest.skip("the reference tables are not here; set RMLAB_REFERENCE to their folder")
    return reference.FOLDER


@pytest.fixture(scope="session")
def book(reference_folder, tmp_path_factory):
    """The reference tables, in our own layout."""
    return reference.write_tables(tmp_path_factory.mktemp("book"))


@pytest.fixture(autouse=True)
def no_remembered_tables(tmp_path_factory, monkeypatch):
    """Each test has its own list of the folders that tables were imported into."""
    home = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("XDG_DATA_HOME", str(home))
    monkeypatch.setattr("rmlab.files.tables.store.user_data_path", lambda name: home / name)
