"""A command line parser for one operation of the catalogue."""

from __future__ import annotations

import argparse
import sys

from wherry.connection import LARGEST_MESSAGE
from wherry.errors import BadInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_TYPES = {"str": str, "int": int, "float": float}


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str) -> None:
        super().__init__(
            prog=f"wherry {command}",
            description=description,
            allow_abbrev=False,  # a script's abbreviation would break when an option is added
            argument_default=argparse.SUPPRESS,  # defaults are the engine's
            # Finding the terminal's width would import shutil, and with it three compressors.
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, 2, 30, 88),
        )
        self.add_argument("--json", action="store_true", help="print the result as JSON")

    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}.\n{self.format_usage().rstrip()}")


def flag(field: dict[str, Any]) -> str:
    name: str = field["name"]
    return "--" + name.removesuffix("_").replace("_", "-")  # `from_` stands for a keyword


def parser_for(name: str, entry: dict[str, Any]) -> Parser:
    parser = Parser(name.replace(".", " "), f"{entry['summary']}\n\n{entry['description']}")
    for field in entry["fields"]:
        options: dict[str, Any] = {"help": field["help"].replace("%", "%%")}
        if field["type"] == "bool":
            action = argparse.BooleanOptionalAction if field["negatable"] else "store_true"
            parser.add_argument(flag(field), action=action, **options)
            continue
        options |= {
            "type": _TYPES[field["type"]],
            "choices": field["choices"],
            "metavar": field["metavar"] or (None if field["choices"] else field["name"].upper()),
        }
        if field["rest"]:
            options["metavar"] = f"-- {options['metavar']}"
            parser.add_argument(field["name"], nargs="*", **options)
        elif field["positional"]:
            nargs = "*" if field["many"] else None if field["required"] else "?"
            # argparse would pass the marker for "no default" through `str`, making it a value.
            parser.add_argument(field["name"], nargs=nargs, default=None, **options)
        else:
            options["action"] = "append" if field["many"] else "store"
            parser.add_argument(
                flag(field), required=field["required"], dest=field["name"], **options
            )
    return parser


def parse(name: str, entry: dict[str, Any], words: list[str]) -> tuple[dict[str, Any], bool]:
    """The request's arguments, and whether `--json` was given."""
    parser = parser_for(name, entry)
    rest = next((field["name"] for field in entry["fields"] if field["rest"]), None)
    end = words.index("--") if rest and "--" in words else len(words)
    parsed = vars(parser.parse_args(words[:end]))
    arguments = {key: value for key, value in parsed.items() if value is not None}
    if rest:
        if stray := arguments.get(rest):
            parser.error(f"unexpected {stray[0]!r}: a command goes after `--`")
        arguments[rest] = words[end + 1 :]
    for field in entry["fields"]:
        if field["stdin"] and arguments.get(field["name"]) == "-":
            typed = sys.stdin.buffer.read(LARGEST_MESSAGE + 1)
            arguments[field["name"]] = typed.decode(errors="surrogateescape")
    return arguments, arguments.pop("json", False)
