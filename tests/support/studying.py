"""Small vaults and a clock that tests move by hand."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from porism.tutor.study import Study

EXAMPLE = Path(__file__).parents[2] / "examples" / "vault"


class Clock:
    def __init__(self):
        self.now = datetime(2025, 3, 3, 9, tzinfo=UTC)

    def __call__(self):
        return self.now

    def wait(self, **span):
        self.now += timedelta(**span)


def write_notes(root, notes):
    root.mkdir(parents=True, exist_ok=True)
    for name, text in notes.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return root


def study_of(root, notes=None):
    """A `Study` of these notes, or of a copy of the example vault. Its `clock` can wait."""
    if notes is None:
        shutil.copytree(EXAMPLE, root, ignore=shutil.ignore_patterns(".deepseek"))
    return Study(write_notes(root, notes or {}), clock=Clock())


def item(study, name, facet="state"):
    return f"{study.concept(name).id}-{facet}"
