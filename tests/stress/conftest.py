import pytest
from stress.jobs import MOST_IN_MEMORY, Site

from factloom.stores.graph import folders


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(folders, "MOST_IN_MEMORY", MOST_IN_MEMORY)
        return Site(tmp_path_factory.mktemp("site"))


@pytest.fixture(autouse=True)
def graphs_on_disk(monkeypatch):
    monkeypatch.setattr(folders, "MOST_IN_MEMORY", MOST_IN_MEMORY)
