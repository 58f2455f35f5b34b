import pytest

from tests.support.command import write_settings
from tests.support.prover import make_workspace


@pytest.fixture
def folder(tmp_path, own_environment):
    write_settings("[network]\nfirst_delay = 0\n[solve]\nexact = false\ncurator = false\nrounds = 1\n")
    return make_workspace(tmp_path / "trees")
