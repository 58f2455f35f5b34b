import pytest

from porism.memory.recall.index import NoteIndex
from tests.support.notes import NOTES, write_notes


@pytest.fixture
def root(tmp_path):
    return write_notes(tmp_path / "vault", NOTES)


@pytest.fixture
def index(root):
    with NoteIndex(root) as opened:
        yield opened
