"""Tells why a request to a model failed. The two SDKs' errors have one shape."""

import enum
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import attrs

from wherry.api import Failed

_TOO_LONG = (
    r"context.(length|size|window|limit)|prompt is too long|too many tokens|input is too long"
    r"|exceeds the maximum number of tokens|request_too_large"
)
_NO_MODEL = (
    r"model.{0,200}(not.found|not exist|not a valid)|(unknown|invalid|no such) model|model: "
)
_BAD_KEY = r"(invalid|incorrect).{0,3}api.key|api key not valid|authentication_error"
_SPENT = r"insufficient_quota|credit balance|billing_error|spend.limit"


class Cause(enum.Enum):
    KEY = enum.auto()
    UNREACHABLE = enum.auto()
    MODEL = enum.auto()
    ROUTE = enum.auto()
    TOO_LONG = enum.auto()
    LIMIT = enum.auto()
    BUSY = enum.auto()
    OTHER = enum.auto()


class ModelFailed(Failed):
    def __init__(self, message: str, cause: Cause) -> None:
        super().__init__(message)
        self.cause = cause


@attrs.frozen
class Failure:
    cause: Cause
    words: str
    """The server's or the system's own."""
    may_pass: bool = False
    wait: float | None = None
    """What `Retry-After` asks for."""


def failure_of(error: Exception) -> Failure:
    response, body = getattr(error, "response", None), getattr(error, "body", None)
    if response is None and body is None:
        is_unreached = any(e.__name__ == "APIConnectionError" for e in type(error).__mro__)
        return Failure(Cause.UNREACHABLE if is_unreached else Cause.BUSY, _root(error), True)
    # An error in mid-stream comes with the status 200, or with none.
    status, headers = (200, {}) if response is None else (response.status_code, response.headers)
    words = f"{status}: " * (status != 200) + (_message(body) or "no reason was given")
    cause = _cause(status, str(body).lower())
    advice = headers.get("x-should-retry") if status != 200 else None
    usually = cause is Cause.BUSY or (cause is Cause.LIMIT and not re.search(_SPENT, str(body)))
    return Failure(cause, words, advice == "true" if advice else usually, _asked_wait(headers))


def _cause(status: int, said: str) -> Cause:
    if status in (402, 429) or re.search(f"{_SPENT}|rate_limit", said):
        return Cause.LIMIT
    if status == 413 or re.search(_TOO_LONG, said):
        return Cause.TOO_LONG
    if status < 500 and re.search(_NO_MODEL, said):
        return Cause.MODEL
    if status == 401 or re.search(_BAD_KEY, said):
        return Cause.KEY
    if status in (404, 405) or 300 <= status < 400:
        return Cause.ROUTE
    is_passing = status in (408, 409) or status >= 500
    is_passing |= status == 200 and "invalid_request" not in said
    return Cause.BUSY if is_passing else Cause.OTHER


def _message(body: Any) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return " ".join(str(body or "").split())[:400].removesuffix(".")


def _root(error: BaseException) -> str:
    for _ in range(12):
        inner = error.exceptions[0] if isinstance(error, ExceptionGroup) else None
        inner = inner or error.__cause__ or next(iter(error.args), None)
        error = inner if isinstance(inner, Exception) else error
    number = getattr(error, "errno", None)
    words = os.strerror(number) if isinstance(error, ConnectionError) and number else str(error)
    return (words or type(error).__name__).removesuffix(".")


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    with suppress(ValueError):
        return float(headers.get("retry-after-ms", "")) / 1000
    with suppress(ValueError):
        return float(headers.get("retry-after", ""))
    with suppress(ValueError):
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    return None
