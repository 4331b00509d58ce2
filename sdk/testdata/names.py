"""Prints the package's public names, with each parameter on a line of its own."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import vouchgate
import vouchgate.langchain
import vouchgate.openai_agents
import vouchgate.pydantic_ai
import vouchgate.verify
from vouchgate._guard import Options


def parameters(name: str, function: Callable[..., Any]) -> Iterator[str]:
    required = []
    for position, p in enumerate(inspect.signature(function).parameters.values()):
        keyword_only = p.kind in (p.KEYWORD_ONLY, p.VAR_KEYWORD)
        place = f"keyword {p.name}" if keyword_only else f"{position} {p.name}"
        if p.default is p.empty and p.kind != p.VAR_KEYWORD:
            required.append(place if keyword_only else p.name)
        elif not p.name.startswith("_"):
            yield f"{name} optional {place}"
    awaited = " async" if inspect.iscoroutinefunction(function) else ""
    yield f"{name}({', '.join(required)}){awaited}"


def describe(name: str, value: Any) -> Iterator[str]:
    if inspect.isfunction(value):
        yield from parameters(name, value)
        return
    yield name
    if not inspect.isclass(value):
        return
    # Only a guard makes a session.
    if inspect.isfunction(value.__init__) and not name.endswith("Session"):
        yield from parameters(name, value.__init__)
    for key in {*vars(value), *inspect.get_annotations(value)}:
        if not key.startswith("_") or key.endswith(("enter__", "exit__", "bool__")):
            yield from describe(f"{name}.{key}", vars(value).get(key))


for module in (vouchgate, vouchgate.verify):
    for exported in module.__all__:
        print(
            *describe(f"{module.__name__}.{exported}", getattr(module, exported)),
            sep="\n",
        )
# The members of an adapter's class are its framework's.
for module in (vouchgate.langchain, vouchgate.openai_agents, vouchgate.pydantic_ai):
    for exported in module.__all__:
        print(
            *parameters(f"{module.__name__}.{exported}", getattr(module, exported)),
            sep="\n",
        )
for option in Options.__annotations__:
    print("vouchgate.Guard optional keyword", option)
