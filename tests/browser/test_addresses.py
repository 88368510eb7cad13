import pytest

from wherry.api import BadInput
from wherry_plugins.browser.addresses import address


@pytest.mark.parametrize(
    ("typed", "url", "site"),
    [
        ("3000", "http://localhost:3000", "localhost:3000"),
        (" :3000/a?b ", "http://localhost:3000/a?b", "localhost:3000"),
        ("localhost", "http://localhost", "localhost:80"),
        ("[::1]:81", "http://[::1]:81", "localhost:81"),
        ("HTTP://App.Localhost.:81", "HTTP://App.Localhost.:81", "localhost:81"),
        ("shop.test", "https://shop.test", "shop.test"),
        ("http://shop.test", "http://shop.test", "shop.test"),
        ("shop.test:81/a", "http://shop.test:81/a", "shop.test:81"),
        ("http://localhost:81@shop.test", "http://localhost:81@shop.test", "shop.test"),
        ("localhost.shop.test", "https://localhost.shop.test", "localhost.shop.test"),
        ("bücher.test", "https://bücher.test", "xn--bcher-kva.test"),
    ],
)
def test_addresses_as_people_type_them(typed, url, site):
    found = address(typed)
    assert (found[0], str(found[1])) == (url, site)


@pytest.mark.parametrize(
    "typed",
    ["", "http://", "99999", "a b", "http://a\n.test", "http://a.test\\@localhost:81", "x" * 9000],
    ids=range(7),
)
def test_what_is_no_address(typed):
    with pytest.raises(BadInput):
        address(typed)
