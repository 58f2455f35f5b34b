"""Tools whose description is the docstring of their arguments."""

from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

from porism.llm.tools import Tool, make_tool


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


Args = TypeVar("Args", bound=Arguments)


def tool(name: str, arguments: type[Args], function: Callable[[Args], Any]) -> Tool:
    description = " ".join((arguments.__doc__ or "").split())
    return make_tool(name, description, arguments, lambda given, _: function(given))
