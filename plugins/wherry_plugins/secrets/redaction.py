"""Finding the values that are assigned to a secret's name, and telling them from code.

To stay linear, every repeat is possessive, and no look-ahead passes the next assignment.
"""

import re

from wherry_plugins.secrets.shapes import REDACTED, without_shapes

_NAME = (
    r"(?=[psatc_])(?:pass(?:word|wd|phrase)|(?<=[a-z])_pass|(?<=[a-z])_pwd|secret|token|credential"
    r"|(?:api|access|secret|private|auth|signing|encryption)[_-]?key(?:_base)?)"
)
_ASSIGNMENT = rf"""(?ix)
    (?P<name>{_NAME}) (?P<closed>\\?["']\]?)?
    (?P<sign>(?::[ ](?:str|string))?[ \t]*+(?::=|=>|=(?![=~])|:(?!:))[ \t]*+)
    (?:
        (?P<quote>[brf]?(?:"{{3}}|\\"|["'`])) (?![\s),;]|\$[{{(]|\{{)
        (?P<quoted>(?<=\\")(?:[^\\\n]|\\(?!"))++(?=\\")
                  |(?<=")(?:[^"\\\n]|\\.)++(?=") | (?<=')[^'\n]++(?=') | (?<=`)[^`\n]++(?=`))
      | (?![$<{{\[(*&|>=\\]|-----|[!-]?[a-z_][\w.?]*+[(\[<]|[a-z_]\w*+::|[brf]["'])
        (?P<bare>(?:[^\s"'`&,;)}}\\]|[&,;)}}](?=[^\s"'`&,;)}}=:\\]++(?![=:])))++)
    )"""
_OPTION = rf"(?i)((?<!\S)--(?:[a-z]++-){{0,3}}{_NAME} ++)([\"'][^\"'\n$]++[\"']|\w[^\s\"']*+)"
_YAML_NAME = rf"(?im)^(?P<indent>[ ]*+)(?:- )?[\w.-]*?{_NAME}:[ ]++"
_YAML_BLOCK = rf"{_YAML_NAME}[|>][+-]?\r?\n(?P=indent)[ ]++(?P<value>.*+(?:\n(?P=indent)[ ].*+)*+)"
_YAML_WORDS = rf"{_YAML_NAME}(?<!token: )(?P<value>\w++(?: \w++)++)(?=\r?$)"

_VARIABLE = r"[A-Za-z_][\w?!]*+(?:\.[A-Za-z_][\w?!]*+)*+:?"
_NOT_A_VALUE = (
    r"(?i)(?:none|null|nil|undefined|true|false|yes|no|str|string|bytes|int|bool|boolean|number"
    r"|any|object|unknown|await|new|write|read|required|optional|\W*+|-?\d{1,3})\W?"
)


def redact(text: str) -> str:
    """`text` with each secret that is recognised replaced by `REDACTED`.

    It takes linear time, and a second pass changes nothing. Redact before shortening: half of a
    key may not be recognised.
    """
    text = without_shapes(text)
    if not re.search(_NAME, text, re.IGNORECASE):
        return text
    text = re.sub(_YAML_BLOCK, lambda found: _without(found, "value"), text)
    text = re.sub(_YAML_WORDS, _words, text)
    text = re.sub(_OPTION, _option, text)
    return re.sub(_ASSIGNMENT, _assignment, text)


def _without(found: re.Match[str], last_group: str | int) -> str:
    return found.string[found.start() : found.start(last_group)] + REDACTED


def _words(found: re.Match[str]) -> str:
    """A docstring's `password: the password to use` has the form of a pass phrase."""
    described = re.search(rf"(?i){_NAME}|\b(?:the|an?|or|to|of|if|is)\b", found["value"])
    return found[0] if described else _without(found, "value")


def _option(found: re.Match[str]) -> str:
    return found[0] if re.fullmatch(r"[A-Za-z_]++\W?", found[2]) else _without(found, 2)


def _assignment(found: re.Match[str]) -> str:
    if quoted := found["quoted"]:
        return found[0] if re.fullmatch(r"\$[A-Z_]++", quoted) else _without(found, "quoted")
    return found[0] if _is_code(found) else _without(found, "bare")


def _is_code(found: re.Match[str]) -> bool:
    """Whether an unquoted value names something, as opposed to being the secret itself."""
    value, sign, name = found["bare"], found["sign"], found["name"]
    if re.fullmatch(_NOT_A_VALUE, value):
        return True
    if not re.fullmatch(_VARIABLE, value):
        return False
    before = found.string[max(0, found.start() - 40) : found.start()]
    if sign == "=" and (name.isupper() or re.search(r"[?&-][\w-]*\Z", before)):
        return False  # a shell's variable, a query or an option
    if "." not in value and len(value) >= 6 and re.search(r"\d", value):
        return "_" in value and value.islower() and len(value) < 24
    after = found.string[found.end() : found.end() + 3]
    if re.search(rf"(?i){_NAME}|\.|:", value) or after[:1] in (",", ")", "}"):
        return True
    if sign.strip() == ":":  # YAML, unless it goes on as an annotation or a sentence does
        return not re.match(r" *(?:#|\r|\n|\\n|\Z)", after)
    return sign != "="
