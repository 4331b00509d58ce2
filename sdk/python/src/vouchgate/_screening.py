"""Puts what the engine lets a model read into the form that the caller has."""

import contextlib
import copy
import dataclasses
import json
from collections.abc import Iterable
from typing import Any, NoReturn

from ._decision import EngineError, Json, raise_refusal
from ._wire import as_text, encode


def result_members(result: Any) -> Json:
    if isinstance(result, str):
        return {"text": result}
    if result is None:
        return {"text": ""}
    try:
        return {"data": _json_form(result)}
    except (TypeError, ValueError):
        return {"text": as_text(result)}


def _json_form(value: Any) -> Any:
    return json.loads(encode(value))


def screening_in(answers: list[Json]) -> Json:
    if not answers:
        raise EngineError("the engine did not screen a text: upgrade Vouchgate")
    if "screening" not in answers[0]:
        raise_refusal(answers)
    screening: Json = answers[0]["screening"]
    return screening


def shown_value(result: Any, screening: Json) -> Any:
    """Returns the result itself, a changed copy of its shape, or else text."""
    if "warned_data" in screening:
        data = screening["warned_data"]
    elif "text" in screening:
        return screening["text"]
    elif "data" in screening:
        data = screening["data"]
    else:
        return result
    return _refilled(result, _json_form(result), data)


def _refilled(value: Any, sent: Any, shown: Any) -> Any:
    """Returns a copy of a value whose JSON form is `shown` in place of `sent`.

    A part that is unchanged is shared. One that cannot be rebuilt stays plain data.
    """
    if sent == shown:
        return value
    try:
        rebuilt = _rebuilt(value, sent, shown)
        return rebuilt if _json_form(rebuilt) == shown else shown
    except (AttributeError, LookupError, TypeError, ValueError):
        return shown


def _rebuilt(value: Any, sent: Any, shown: Any) -> Any:
    def each(parts: Iterable[Any], old: Iterable[Any], new: Iterable[Any]) -> list[Any]:
        return [_refilled(*forms) for forms in zip(parts, old, new, strict=True)]

    if hasattr(value, "model_copy"):
        return value.model_copy(update=_model_fields(value, sent, shown))
    if dataclasses.is_dataclass(value):
        twin = copy.copy(value)
        for name in sent:
            member = _refilled(getattr(value, name), sent[name], shown[name])
            object.__setattr__(twin, name, member)  # it may be frozen
        return twin
    if isinstance(value, dict):
        mapping = copy.copy(value)
        members = each(value.values(), sent.values(), shown.values())
        mapping.update(zip(value, members, strict=True))
        return mapping
    if isinstance(value, list | tuple | set | frozenset):
        make = getattr(value, "_make", type(value))  # a named tuple has its own
        return make(each(value, sent, shown))
    return shown.encode() if isinstance(value, bytes) else shown


def _model_fields(model: Any, sent: Any, shown: Any) -> Json:
    if getattr(model, "__pydantic_root_model__", False):
        return {"root": _refilled(model.root, sent, shown)}
    changed = {}
    for name, member in model:
        field = type(model).model_fields.get(name)
        key = getattr(field, "serialization_alias", None) or name
        if sent.get(key) != shown.get(key):
            changed[name] = _refilled(member, sent[key], shown[key])
    return changed


def raise_screened(screened: Exception, error: Exception) -> NoReturn:
    """A changed error must not carry the original, whose message was not fit to be read."""
    if screened is error:
        raise error
    raise screened from None


def reworded(error: Exception, message: str) -> Exception:
    """Returns an error with another message, which the same `except` clauses catch."""
    kinds = [kind for kind in type(error).__mro__ if issubclass(kind, Exception)]
    for kind in kinds:
        with contextlib.suppress(TypeError):  # only its own library can make one
            return _error_as(kind, error, message)
    return Exception(message)


def _blank_error(kind: type[Exception], message: str) -> Exception:
    """Makes an error without its constructor, whose parameters are not known."""
    chosen = kind
    if kind.__str__ not in (Exception.__str__, OSError.__str__):
        # It would make a message of its own. Pickle cannot find the subclass by its name.
        members = {
            "__str__": Exception.__str__,
            "__repr__": Exception.__repr__,
            "__reduce__": lambda self: (_blank_error, (kind, message), vars(self)),
        }
        chosen = type(kind.__name__, (kind,), members)
    twin = chosen.__new__(chosen)
    twin.args = (message,)
    return twin


def _error_as(kind: type[Exception], error: Exception, message: str) -> Exception:
    twin, original = _blank_error(kind, message), str(error)
    for name, value in vars(error).items():
        repeats_message = isinstance(value, str) and value == original
        vars(twin)[name] = message if repeats_message else value
    if isinstance(error, OSError) and isinstance(twin, OSError):
        twin.errno = error.errno
    return twin.with_traceback(error.__traceback__)
