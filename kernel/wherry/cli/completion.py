"""Shell completion. The scripts only call back, so they keep up with new plugins and panes."""

from typing import Any

from wherry.cli.arguments import flag
from wherry.cli.invoke import operation_named
from wherry.cli.usage import commands
from wherry.connection import Connection
from wherry.errors import WherryError
from wherry.runtime import RunFolder

SCRIPTS = {
    "bash": """\
_wherry() {
    local word
    COMPREPLY=()
    while IFS= read -r word; do
        [ -n "$word" ] && COMPREPLY+=("$(printf %q "$word")")
    done < <(wherry __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _wherry wherry""",
    "zsh": """\
_wherry() {
    local -a found
    found=(${(f)"$(wherry __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    if (( $#found )); then compadd -a found; else _files; fi
}
compdef _wherry wherry""",
    "fish": """\
function __wherry_complete
    set -l current (commandline -ct)
    wherry __complete (commandline -opc)[2..] "$current" 2>/dev/null
end
complete -c wherry -f -a '(__wherry_complete)'""",
}


def candidates(run: RunFolder, catalogue: dict[str, Any], typed: list[str]) -> list[str]:
    """What the last of the `typed` words could become."""
    *before, current = typed or [""]
    if name := operation_named(catalogue, before):
        fields = catalogue["operations"][name]["fields"]
        found = _arguments(run, fields, before[name.count(".") + 1 :], current)
    elif before == ["completion"]:
        found = list(SCRIPTS)
    else:
        paths = [command.split() for command in commands(catalogue)]
        depth = len(before)
        found = [path[depth] for path in paths if path[:depth] == before and len(path) > depth]
    return sorted({word for word in found if word.startswith(current)})


def _arguments(
    run: RunFolder, fields: list[dict[str, Any]], before: list[str], current: str
) -> list[str]:
    options = {flag(field): field for field in fields if not field["positional"] + field["rest"]}
    positionals = [field for field in fields if field["positional"]]
    expected = None
    for word in before:
        if expected:
            expected = None
        elif word in options:
            expected = options[word] if options[word]["type"] != "bool" else None
        elif not word.startswith("-"):
            del positionals[:1]
    if "--" in before:
        return []
    if field := expected or (positionals[0] if positionals and current[:1] != "-" else None):
        return field["choices"] or _names(run, field["complete"])
    negations = [f"--no-{name[2:]}" for name, field in options.items() if field["negatable"]]
    return [*options, *negations, "--json", "--help"]


def _names(run: RunFolder, operation: str | None) -> list[str]:
    if operation is None:
        return []
    try:
        with Connection(run, timeout=2) as connection:
            return [each["name"] for each in connection.call(operation)]
    except WherryError:
        return []
