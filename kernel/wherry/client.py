"""The Python client.

with Client() as wherry:
    for pane in wherry.call(list[Card], "pane.list"):
        print(pane.name, pane.state)
"""

from collections.abc import Iterator
from typing import Self, TypeVar

from wherry.codec import lenient
from wherry.connection import Connection
from wherry.errors import BadInput, EngineAway, Failed, Refused, Waiting, WherryError
from wherry.runtime import RunFolder

__all__ = ["BadInput", "Client", "EngineAway", "Failed", "Refused", "Waiting", "WherryError"]

T = TypeVar("T")


class Client:
    """Calls operations as this process: in its folder, with its environment and its rights.

    The engine is started if need be. Failures raise `WherryError`. Use one client per thread.
    """

    def __init__(self) -> None:
        self._connection = Connection.starting(RunFolder())

    def call(self, returns: type[T], operation: str, /, **arguments: object) -> T:
        """Run an operation, and decode its result as `returns`: a record, a list or a dict."""
        result = self._connection.call(operation, **lenient.unstructure(arguments))
        return lenient.structure(result, returns)

    def subscribe(self, yields: type[T], operation: str, /, **arguments: object) -> Iterator[T]:
        """Follow a subscription, on a connection of its own, until the iterator is closed."""
        with Connection.starting(self._connection.run) as connection:
            for reply in connection.replies(operation, lenient.unstructure(arguments)):
                if "item" in reply:
                    yield lenient.structure(reply["item"], yields)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
