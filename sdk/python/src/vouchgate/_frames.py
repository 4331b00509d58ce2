"""Reads what a framework knows of a run or a tool, and passes to no hook."""

import inspect
from collections.abc import Iterator
from typing import Any


def local_of_caller(package: str, name: str) -> Iterator[Any]:
    """Yields each value of a variable in the package's functions that await this one."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        in_package = frame.f_globals.get("__name__", "").startswith(package + ".")
        code = frame.f_code
        if (
            in_package
            and name in code.co_varnames + code.co_cellvars + code.co_freevars
        ):
            yield frame.f_locals.get(name)


def values_used_by(function: object) -> list[Any]:
    """Returns the values of the outer variables that a function names, and those in a table."""
    inner = inspect.unwrap(function) if callable(function) else None
    if not (inspect.isfunction(inner) or inspect.ismethod(inner)):
        return []
    try:
        used = inspect.getclosurevars(inner)
    except ValueError:  # one of them has no value yet
        return []
    values = [*used.nonlocals.values(), *used.globals.values()]
    tables = [value for value in values if isinstance(value, dict)]
    return [*values, *(value for table in tables for value in list(table.values()))]
