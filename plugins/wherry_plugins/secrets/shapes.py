"""Secrets that their own shape gives away, whatever they are called."""

import re

REDACTED = "[redacted]"

# In JSON text, the `n` of an escaped line end stands right before a key.
_KEY = r"""(?x)(?=[sAgxne])(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:
    sk-[\w-]{20,}+ | sk_(?:live|test)_[\w-]{16,}+
  | A[KS]IA[A-Z0-9]{16}[\w-]*+
  | gh[pousr]_[\w-]{30,}+ | github_pat_[\w-]{22,}+ | glpat-[\w-]{20,}+ | npm_[A-Za-z0-9]{36}[\w-]*+
  | AIza[\w-]{35,}+ | xox[abeprs]-[\w-]{20,}+
  | (?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]++\.[\w-]*+
)"""
_TOKEN = r"[\w.~+/=-]"
_HEADER = rf"""(?i)(authorization[\\"'\] :=,]{{1,8}}(?:bearer|basic|token) ++){_TOKEN}++"""
# Away from its header, a token must not be a word, as it is in "bearer authentication".
_BEARER = rf"(?i)(bearer ++)(?=[a-z._-]*+[\d+/=]|{_TOKEN}{{20}}){_TOKEN}{{8,}}+"
_IN_URL = r"""(://[^\s:/@"']*+:)(?![$<{%\[]|\d++[?#])[^\s/"']+(?=@)"""
_PRIVATE_KEY = (
    r"(-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----)"
    r"((?:[^-]++|-(?!----))*+)(?=(-----END)?)"
)
_BASE64 = r"[A-Za-z0-9+/=]{16,}+"
_CUT_SHORT = rf"(?:(?:\s|\\[nr])*+(?:{_BASE64}|(?:Proc-Type|DEK-Info): [\w,-]++))++"


def without_shapes(text: str) -> str:
    text = re.sub(_PRIVATE_KEY, _private_key, text)
    text = re.sub(_KEY, REDACTED, text)
    for pattern in (_HEADER, _BEARER, _IN_URL):
        text = re.sub(pattern, rf"\1{REDACTED}", text)
    return text


def _private_key(block: re.Match[str]) -> str:
    begin, body, end = block.groups()
    if end:
        return begin + REDACTED if re.search(_BASE64, body) else block[0]
    lines = re.match(_CUT_SHORT, body)
    return begin + REDACTED + body[lines.end() :] if lines else block[0]
