"""An operation as plain data, from which the CLI derives its command."""

import enum
import types
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import attrs

from wherry.core.operation import Arg, Operation


def describe(operation: Operation[Any, Any]) -> dict[str, Any]:
    hints = get_type_hints(operation.request, include_extras=True)
    return {
        "summary": operation.summary,
        "description": operation.description,
        "shape": operation.shape,
        "surfaces": sorted(operation.surfaces),
        "repeatable": operation.repeatable,
        "viewer": operation.viewer,
        "fields": [_field(each, hints[each.name]) for each in attrs.fields(operation.request)],
    }


def _field(field: "attrs.Attribute[Any]", hint: Any) -> dict[str, Any]:
    kind, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    arg = next((note for note in notes if isinstance(note, Arg)), Arg(""))
    nullable = isinstance(kind, types.UnionType)
    kind = get_args(kind)[0] if nullable else kind
    many = get_origin(kind) in (list, tuple)
    kind = get_args(kind)[0] if many else kind
    is_enum = isinstance(kind, type) and issubclass(kind, enum.Enum)
    required = field.default is attrs.NOTHING
    return attrs.asdict(arg) | {
        "name": field.name,
        "type": kind.__name__ if kind in (bool, int, float) else "str",
        "choices": [member.value for member in kind] if is_enum else None,
        "many": many,
        "required": required,
        "negatable": kind is bool and field.default is not False,
        "positional": arg.positional or (required and not arg.option),
    }
