"""Records to and from JSON, without cattrs' coercions: by default it reads "false" as true."""

import enum
import math
from collections.abc import Callable
from typing import Any, TypeVar, get_args, get_origin

import cattrs
from cattrs.cols import is_sequence
from cattrs.v import format_exception

from wherry.errors import BadInput

T = TypeVar("T")

_WORDS: dict[type, str] = {bool: "true or false", int: "a whole number", str: "text"}


class _Mismatch(ValueError):
    def __init__(self, expected: str, value: object) -> None:
        super().__init__(f"expected {expected}, not {value!r:.60}")


def _exactly(value: object, kind: type) -> object:
    if type(value) is not kind:
        raise _Mismatch(_WORDS[kind], value)
    return value


def _number(value: object, _kind: type) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise _Mismatch("a number", value)
    return float(value)


def _member(value: object, kind: type[enum.Enum]) -> enum.Enum:
    try:
        return kind(value)
    except ValueError:
        raise _Mismatch("one of " + ", ".join(member.value for member in kind), value) from None


def _sequence_hook(kind: Any, converter: cattrs.Converter) -> Callable[[object, Any], object]:
    build = list if get_origin(kind) is list else tuple
    item = get_args(kind)[0]

    def structure(value: object, _kind: Any) -> object:
        if not isinstance(value, list | tuple):
            raise _Mismatch("a list", value)
        return build(converter.structure(each, item) for each in value)

    return structure


def _converter(*, forbid_extra_keys: bool) -> cattrs.Converter:
    converter = cattrs.Converter(forbid_extra_keys=forbid_extra_keys)
    for kind in _WORDS:
        converter.register_structure_hook(kind, _exactly)
    converter.register_structure_hook(float, _number)
    converter.register_structure_hook(enum.StrEnum, _member)
    converter.register_structure_hook_factory(
        lambda kind: is_sequence(kind) and bool(get_args(kind)), _sequence_hook
    )
    return converter


strict = _converter(forbid_extra_keys=True)
"""For requests and settings, where an unknown name is a mistake."""

lenient = _converter(forbid_extra_keys=False)
"""For replies, which may have gained fields."""


def decode(value: object, kind: type[T], what: str, *, extra_ok: bool = False) -> T:
    """Build a `kind` from JSON or TOML data, or raise `BadInput` naming `what` and the field."""
    try:
        return (lenient if extra_ok else strict).structure(value, kind)
    except (cattrs.BaseValidationError, ValueError, TypeError, AttributeError) as error:
        problems = cattrs.transform_error(error, format_exception=_explain)
        parts = (problem.rpartition(" @ $") for problem in problems)
        causes = "; ".join(f"{at.lstrip('.')}: {why}" if at else why for why, _, at in parts)
        raise BadInput(f"{what}: {causes}.") from None


def encode(value: object) -> Any:
    """`value` as JSON data."""
    return strict.unstructure(value)


def _explain(error: BaseException, kind: type | None) -> str:
    return str(error) if isinstance(error, ValueError) else format_exception(error, kind)
