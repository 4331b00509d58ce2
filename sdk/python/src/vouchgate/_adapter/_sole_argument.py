"""A tool whose only argument is an object is judged with that object's fields beside it.

One framework shows a model the fields, and the next the argument. So a rule on `amount`
must hold for `{"request": {"amount": 5}}`, as one on `request.amount` does.
"""

from collections.abc import Mapping
from typing import Any

from .._decision import Json


def _members(value: Any, key: str) -> Mapping[str, Any]:
    members = value.get(key) if isinstance(value, Mapping) else None
    return members if isinstance(members, Mapping) else {}


def _fields_in(schema: Any, root: Json) -> Json:
    """Returns the properties of an object, also of a named or an optional one."""
    if not isinstance(schema, Mapping):
        return {}
    fields: Json = {}
    for form in (schema, *schema.get("anyOf", ()), *schema.get("allOf", ())):
        match str(isinstance(form, Mapping) and form.get("$ref")).split("/"):
            case ["#", section, name]:
                form = _members(root, section).get(name)
        fields.update(_members(form, "properties"))
    return fields


def definition_with_fields(definition: Json) -> Json:
    schema = definition["inputSchema"]
    properties = _members(schema, "properties")
    if len(properties) != 1:
        return definition
    (sole,) = properties.values()
    beside = {**_fields_in(sole, schema), **properties}
    return definition | {"inputSchema": {**schema, "properties": beside}}


def arguments_with_fields(args: Mapping[str, Any], definition: Json | None) -> Json:
    """The definition says which argument is the only one, so that a stray one hides nothing."""
    names = _members(definition and definition["inputSchema"], "properties") or args
    judged = dict(args)
    if len(names) == 1:
        (sole,) = names
        for name, value in _members(args, sole).items():
            if name not in args:
                judged[name] = value
            elif name != sole:  # a rule applies to each entry of a list
                judged[name] = [args[name], value]
    return judged
