"""The user's `settings.toml`. Each part of the program declares and reads its own section."""

import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from porism.base.errors import BadInput
from porism.base.paths import config_dir
from porism.base.text import read_text

SECTIONS = ("budget", "models", "network", "prices", "python", "recall", "solve", "study")


class Settings(BaseModel):
    """Base of every group of settings: fixed once read, and an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


Model = TypeVar("Model", bound=BaseModel)


def settings_path() -> Path:
    return config_dir() / "settings.toml"


def read_settings() -> dict[str, Any]:
    """The whole file, or nothing if the user has none."""
    path = settings_path()
    if not path.exists():
        return {}
    try:
        data = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}. Correct that line.") from error
    for name in data:
        if name not in SECTIONS:
            raise BadInput(f"{path} has an unknown section or setting {name!r}. {suggest(name, SECTIONS)}")
    return data


def load_section(name: str, model: type[Model]) -> Model:
    """Section `[name]` of the user's settings, with defaults for what it leaves out."""
    return validate(model, read_settings().get(name, {}), f"[{name}] in {settings_path()}")


def validate(model: type[Model], data: object, source: str) -> Model:
    """`data` as a `model`, or an error naming `source` and the key. Values are never echoed: one may be a key."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            hint = suggest(key, model.model_fields) if len(first["loc"]) == 1 else "Correct or remove it."
            raise BadInput(f"{source} has an unknown setting {key!r}. {hint}") from None
        reason = first["msg"].removeprefix("Value error, ").rstrip(".")
        raise BadInput(f"{source} has a bad value{f' for {key!r}' if key else ''}: {reason}.") from None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence offering the nearest of `choices`, or listing them."""
    known = sorted(choices)
    near = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean {near[0]!r}?" if near else f"The choices are: {', '.join(known[:30])}."
