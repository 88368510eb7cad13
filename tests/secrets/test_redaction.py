import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wherry_plugins.secrets.api import REDACTED, redact

# Put together here, so that no scanner takes this file for a leak.
KEYS = [
    "sk-ant-" + "api03-" + "Ab1_-" * 12,
    "sk-" + "proj-" + "Zz9" * 16,
    "AKIA" + "ABCDEFGH23456789",
    "ghp_" + "a1B2" * 9,
    "github_pat_" + "11AAAA_b" * 8,
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJ" + "zdWIiOiIxIn0.c2ln",
]
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
BODY = "MIIEow" + "Ab+/9" * 11


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("form", ["{}", "use {}, please", '"one\\n{}"', "https://h/?k={}&a=1"])
def test_keys_go_wherever_they_stand(key, form):
    assert redact(form.format(key)) == form.format(REDACTED)


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("export DB_PASSWORD=@ && make", "swordfish"),
        ("DB_PASSWORD=@", "p&ss;w0rd!"),
        ("PGPASSWORD='@' psql", "two words"),
        ("mysql --password=@ shop", "swordfish"),
        ("login --api-key @ --quiet", "abc123def"),
        ("password=@", "swordfish"),
        ('{"api_key": "@", "n": 1}', 'a\\"b'),
        ('{"accessToken":"@"}', "abc"),
        ('"{\\"client_secret\\": \\"@\\"}"', "abc"),
        ("db:\n  password: @\n  port: 1", "swordfish"),
        ("token: @ # ours", "swordfish"),
        ("password: @\nport: 1", "correct horse battery"),
        ("a:\n  secret: |\n    @\n  port: 1", "one\n    two"),
        ('token = "@"', "abc"),
        ('password = """@"""', "abc"),
        ('api_key: str = "@"', "abc"),
        ("env['SECRET_KEY'] = '@'", "abc"),
        ("aws_secret_access_key = @", "wJalr/K7MDENG+bPxRfiCY"),
        ("my password: @ is weak", "hunter2"),
        ("https://h/a?access_token=@&page=2", "abcdef"),
        ("postgres://me:@@db:5432/shop", "p4ss"),
        ("curl -H 'Authorization: Bearer @' h", "abc"),
        ("Authorization: Basic @", "dXNlcjpwYXNz"),
        ("send bearer @ along", "a1b2c3d4e5"),
        ("X-Api-Key: @", "0123456789abcdef"),
        ("token = login(password='@')", "abc"),
        (f"private_key = {BEGIN}@{END}\nafter", f"\n{BODY}\n{BODY}\nAb==\n"),
        (f"{BEGIN}@{END}", json.dumps(f"\n{BODY}\n")[1:-1]),
        (f"{BEGIN}@\nand it was cut short.", f"\n{BODY}\n{BODY}"),
    ],
)
def test_only_the_value_goes(form, secret):
    clean = form.replace("@", REDACTED, 1)
    assert redact(form.replace("@", secret, 1)) == clean
    assert redact(clean) == clean


@pytest.mark.parametrize(
    "code",
    [
        "token = next(tokens)",
        "max_tokens: 4096",
        "token = tokens[0]",
        "token = other",
        "self.token = token",
        "if token == expected:",
        "if not token:\n    return",
        "def login(password: str, token: Token | None = None):",
        "login(password=password, token=args.value, secret=given)",
        "const token = await fetchToken();",
        "let token: Option<String> = None;",
        "Token::Comma => 1,",
        'getpass("Password: "), print("done")',
        'url = "?token=" + token + "&a"',
        "API_KEY=$OTHER_KEY",
        'TOKEN="${GITHUB_TOKEN}"',
        "token: ${{ secrets.TOKEN }}",
        'password = ""',
        "    password: the password to use",
        "id-token: write",
        "It uses bearer authentication.",
        "Pass the --token option.",
        "http://localhost:8000/a@b and ssh://git@host:22/a",
        "a risk-assessment-of-the-whole-project",
        "PWD=/home/me",
        f'if text.startswith("{BEGIN}"):\n    load_the_private_key(text)',
    ],
)
def test_ordinary_code_and_prose_stay(code):
    assert redact(code) == code


PIECES = [
    *("token", "PASSWORD", "secret", "--", "=", ":", ": ", " ", "\n", "\\", '"', "'", "|", "&"),
    *("(", ")", ",", "://", "@", "Bearer ", "Authorization: ", "abc", "hunter22", "-", "."),
    *(KEYS[0], KEYS[2], KEYS[5], BEGIN, END, BODY, REDACTED),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_a_second_pass_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once


@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    "piece",
    ["token", "token=", 'token="\\', "token=a,", "token: ", " ", "-eyJ", "://a:", "bearer ", BEGIN],
)
def test_a_megabyte_of_repeats_does_not_hang(piece):
    text = f"token{piece * ((1 << 20) // len(piece))} {KEYS[0]}"
    assert KEYS[0] not in redact(text)
