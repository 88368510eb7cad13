"""Finding a browser, and the command that starts it shut off from everything."""

import os
import shutil
from pathlib import Path

from wherry.api import Context, Failed
from wherry_plugins.browser.records import ARGUMENTS, PROGRAM

_NAMES = (
    *("google-chrome", "google-chrome-stable", "chromium", "chromium-browser"),
    *("microsoft-edge", "microsoft-edge-stable", "brave-browser", "brave", "vivaldi"),
)
_APPS = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser", "Vivaldi")
_PLACES = ("/usr/local/bin", "/usr/bin", "/bin", "/opt/google/chrome", "/snap/bin")

_FEATURES_OFF = (
    *("AutofillServerCommunication", "MediaRouter", "OptimizationHints", "Translate"),
    *("NetworkTimeServiceQuerying", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable"),
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup"),  # two hidden pages for each window
    "BackForwardCache",  # a page that came back from it would not be judged again
)
_ARGUMENTS = (
    *("--headless", "--remote-debugging-pipe", "--no-startup-window", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-breakpad", "--disable-domain-reliability", "--disable-default-apps"),
    *("--disable-extensions", "--disable-component-extensions-with-background-pages"),
    *("--disable-field-trial-config", "--no-pings", "--mute-audio", "--hide-scrollbars"),
    *("--password-store=basic", "--use-mock-keychain", "--deny-permission-prompts"),
    *("--disable-background-timer-throttling", "--disable-renderer-backgrounding"),
    *("--disable-backgrounding-occluded-windows", "--allow-insecure-localhost"),
    f"--disable-features={','.join(_FEATURES_OFF)}",
    # Pages go through a gate, which looks names up for them. The browser itself finds nothing.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *("--no-proxy-server", "--disable-quic", "--disable-auto-reload"),
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
# The browser wants DevTools on descriptors 3 and 4.
_PIPES = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'


def _path() -> str:
    return os.pathsep.join([*os.get_exec_path(), *_PLACES])


def find(context: Context) -> str:
    """Raises `Failed`, with what to do about it."""
    if named := context.settings[PROGRAM]:
        if found := shutil.which(os.path.expanduser(named), path=_path()):
            return found
        raise Failed(f"{PROGRAM.key} is {named}, and there is no such program. Correct it.")
    apps = [
        os.path.expanduser(f"{folder}/{name}.app/Contents/MacOS/{name}")
        for name in _APPS
        for folder in ("/Applications", "~/Applications")
    ]
    for name in (*_NAMES, *apps):
        if found := shutil.which(name, path=_path()):
            return found
    raise Failed(
        "no Chromium-family browser was found, so agents cannot open pages."
        f" Install Chrome, Chromium, Edge or Brave, or name one in {PROGRAM.key}."
    )


def command(context: Context, profile: Path) -> list[str]:
    as_root = ["--no-sandbox"] * (os.geteuid() == 0)  # or it refuses to start
    own = [f"--user-data-dir={profile}", *_ARGUMENTS, *as_root, *context.settings[ARGUMENTS]]
    return ["/bin/sh", "-c", _PIPES, "sh", find(context), *own]


def environment(profile: Path) -> dict[str, str]:
    """No display, session bus or key. It keeps HOME, for the person's fonts and certificates."""
    kept = ("HOME", "LANG", "LANGUAGE", "LC_ALL", "TMPDIR", "TZ")
    env = {name: os.environ[name] for name in kept if name in os.environ}
    return env | {"PATH": _path(), "XDG_CONFIG_HOME": str(profile), "XDG_CACHE_HOME": str(profile)}
