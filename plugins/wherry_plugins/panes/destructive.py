"""The short list of commands that the Standard profile does not let wherry pass on.

It catches accidents, and is no sandbox: a command can always be spelled another way.
"""

import os
import re
import shlex
from collections.abc import Iterator

from wherry.api import Refused
from wherry_plugins.panes.records import Profile

_WRAPPERS = {"sudo", "doas", "env", "command", "exec", "nohup", "time", "then", "do"}
_SHELLS = {"sh", "bash", "zsh", "dash", "fish"}
_EVERYTHING = r"(?:/|~|\$HOME|\$\{HOME\}|\.\.?|\.git|\*|/(?:bin|boot|etc|home|usr|var|Users))/?\*?"
_DISK = r"/dev/(?:sd|hd|vd|xvd|nvme|mmcblk|r?disk)"
_GIT = r"git(?: -[Cc] \S+| --\S+)*"

# Matched against one command, as its words with single spaces between them.
_DESTRUCTIVE = {
    rf"rm(?=.* (?:-[a-zA-Z]*[rR]|--recursive)).* {_EVERYTHING}(?: |$)": "deletes everything",
    r"ch(?:mod|own)(?=.* -R).* /(?: |$)": "changes every file's permissions",
    rf"mkfs\b[.\w]* .*/dev/|wipefs .*/dev/|dd .*of={_DISK}|.*> {_DISK}": "overwrites a disk",
    rf"{_GIT} push.* (?:-f|--force|--mirror|\+\S+)(?: |$)": "overwrites a remote's history",
    rf"{_GIT} reset.* --hard": "discards uncommitted work",
    rf"{_GIT} clean(?!.* -\w*n).* (?:-\w*f|--force)": "discards uncommitted work",
    rf"{_GIT} (?:checkout|restore)(?: --)? \.$": "discards uncommitted work",
    r"(?:shutdown|reboot|poweroff|halt)(?: now| -.*)?$": "stops the machine",
    r"kill(?: -\w+)+ -1$": "ends all your processes",
}
_FORK_BOMB = re.compile(r":\s*\(\s*\)\s*\{\s*:\s*\|\s*:\s*&")


def refuse_destructive(text: str, profile: Profile) -> None:
    """Raises `Refused` if a line of `text` is such a command. Prose that mentions one passes."""
    if profile is Profile.AUTONOMOUS:
        return
    found = ("a fork bomb", "starts processes without end") if _FORK_BOMB.search(text) else None
    for command in _commands(text):
        for pattern, effect in _DESTRUCTIVE.items():
            found = found or ((command, effect) if re.match(pattern, command) else None)
    if found:
        raise Refused(
            f"wherry will not pass on `{found[0]:.200}`, which {found[1]}, under the standard"
            " profile. The person can type it in the pane, or use --profile autonomous."
        )


def _commands(text: str) -> Iterator[str]:
    for line in re.split(r"[\r\n]+|\x1b\[20[01]~", text):
        if not re.search(r"rm|ch|mkfs|wipefs|dd|git|/dev/|shut|reboot|power|halt|kill", line):
            continue  # splitting words is slow
        lexer = shlex.shlex(line[:4096].lstrip("!$ "), posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            tokens = list(lexer)
        except ValueError:
            tokens = line.split()
        words: list[str] = []
        for token in [*tokens, ";"]:
            if token.strip("&|;()"):
                words.append(token)
                continue
            while words and (words[0] in _WRAPPERS or re.match(r"-|\w+=", words[0])):
                del words[0]
            if words and (name := os.path.basename(words[0])) in _SHELLS:
                yield from _commands("\n".join(words[2:3]))
            elif words:
                yield " ".join([name, *words[1:]])
            words = []
