from contextlib import ExitStack

import pytest

from tests.support.scripted import ScriptedServer
from tests.support.scripted_runs import quick_settings
from tests.support.studying import study_of, tutor_script


@pytest.fixture
def study(tmp_path):
    return study_of(tmp_path / "vault")


@pytest.fixture
def model(monkeypatch):
    """Points the model at a script, by default that of a tutor and referees."""
    quick_settings()
    with ExitStack() as servers:

        def start(script=None):
            server = servers.enter_context(ScriptedServer(script or tutor_script()))
            for name, value in server.env.items():
                monkeypatch.setenv(name, value)
            return server

        yield start
