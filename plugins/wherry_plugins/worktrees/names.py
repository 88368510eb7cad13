"""Names that a person can read, and that git and the file system accept."""

import secrets
import unicodedata

_LONGEST_LABEL = 32


def fleet_name(label: str) -> str:
    """`Fix the login!` gives `fleet-fix-the-login-3fa9`. Letters of any script stay."""
    letters = unicodedata.normalize("NFC", label.lower())
    spaced = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in letters)
    words = " ".join(spaced.split())[:_LONGEST_LABEL].split()
    return "-".join(["fleet", *words, secrets.token_hex(2)])
