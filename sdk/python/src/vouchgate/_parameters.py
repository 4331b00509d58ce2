"""Turns what a Python function was called with into the call that a model made."""

import dataclasses
import inspect
import re
import sys
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ._decision import Json

# Any other argument has no type, so the gate checks all that it holds.
_TYPES = {"int": "integer", "float": "number", "bool": "boolean", "str": "string"}
# What frameworks fill in themselves. It is matched as text, so that none is imported.
_INJECTED = re.compile(
    r"\b(RunContext|RunContextWrapper|ToolContext|ToolRuntime|RunnableConfig|"
    r"Injected(ToolArg|ToolCallId|State|Store))\b"
)
_THREAD_POOLS = ("concurrent", "anyio", "asyncio")


def _fields_of(value: Any) -> Json:
    """Returns the members of a Pydantic model, a dataclass or a dictionary, by a model's names."""
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
    fields = getattr(type(value), "model_fields", None)
    if fields is None:
        return {}
    aliases = {name: field.validation_alias for name, field in fields.items()}
    return {
        alias if isinstance(alias := aliases.get(name), str) else name: member
        for name, member in value
    }


class Parameters:
    def __init__(self, function: Callable[..., Any], ignore: Collection[str]) -> None:
        self._signature = inspect.signature(function)
        self._filled = {
            name: parameter
            for name, parameter in self._signature.parameters.items()
            if name not in ("self", "cls", *ignore)
            and not _INJECTED.search(str(parameter.annotation))
        }
        self._ignore = ignore
        self.defaults: Json = {
            name: parameter.default
            for name, parameter in self._filled.items()
            if isinstance(parameter.default, str | int | float)
            and parameter.default not in ("", float("inf"))
        }

    def schema(self) -> Json:
        properties = {}
        for name, parameter in self._filled.items():
            annotation = parameter.annotation
            kind = _TYPES.get(getattr(annotation, "__name__", str(annotation)))
            if parameter.kind != parameter.VAR_KEYWORD:
                properties[name] = {"type": kind} if kind else {}
        return {"properties": properties}

    def arguments(self, args: Any, kwargs: Any) -> Json:
        given = dict(self.defaults)
        for name, value in self._signature.bind(*args, **kwargs).arguments.items():
            parameter = self._filled.get(name)
            if parameter is None or _INJECTED.fullmatch(type(value).__name__):
                continue
            if parameter.kind == parameter.VAR_KEYWORD:
                more = {k: v for k, v in value.items() if k not in self._ignore}
                given |= {name: more} if more.keys() & given.keys() else more
            elif value is not None or parameter.default is not None:
                given[name] = value
        if len(given) != 1:
            return given
        # Some frameworks show a model the fields of a sole argument, and some the argument.
        fields = _fields_of(*given.values())
        return {k: v for k, v in fields.items() if v is not None} | given


def name_in_framework(caller: Any) -> str | None:
    """Returns the name by which the model called a function, if this frame of a framework did."""
    package = caller.f_globals.get("__name__", "").partition(".")[0]
    if package == "langchain_core":
        return getattr(caller.f_locals.get("self"), "name", None)
    contexts = sys.modules.get("pydantic_ai._run_context")
    if contexts and package in ("pydantic_ai", *_THREAD_POOLS):
        context = contexts.get_current_run_context()
        if context and context.tool_name:
            return str(context.tool_name)
    tracing = sys.modules.get("agents.tracing")
    if tracing and package in ("agents", *_THREAD_POOLS):
        span = tracing.get_current_span()
        if span and span.span_data.type == "function":
            return str(span.span_data.name)
    return None
