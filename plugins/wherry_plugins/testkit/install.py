"""Install the pinned agent CLIs: `python -m wherry_plugins.testkit.install DIR`."""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

PINS = {"@anthropic-ai/claude-code": "2.1.358", "@openai/codex": "0.177.4"}

# Written last, so that an install that was cut short is done again.
_RECEIPT = "installed.json"


def is_installed(folder: Path) -> bool:
    """Whether `folder` holds a whole install of exactly the pinned versions."""
    receipt = folder / _RECEIPT
    return receipt.is_file() and receipt.read_text() == json.dumps(PINS)


def program(folder: Path, name: str) -> Path:
    return folder / "node_modules" / ".bin" / name


def install(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _RECEIPT).unlink(missing_ok=True)
    options = ["--ignore-scripts", "--include=optional", "--save-exact", "--no-audit", "--no-fund"]
    packages = [f"{package}@{version}" for package, version in PINS.items()]
    subprocess.run(["npm", "install", f"--prefix={folder}", *options, *packages], check=True)
    # npm's versions differ on running install scripts, so the one that is needed is run here.
    # It puts Claude Code's binary in place of a stub that only prints an error.
    claude = folder / "node_modules/@anthropic-ai/claude-code"
    subprocess.run(["node", "install.cjs"], cwd=claude, check=True)
    if program(folder, "claude").stat().st_size < 1_000_000:
        sys.exit("cannot install the agent CLIs: npm brought no Claude Code for this platform.")
    (folder / _RECEIPT).write_text(json.dumps(PINS))


def main() -> None:
    parser = argparse.ArgumentParser(f"python -m {__spec__.name}", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    folder = parser.parse_args().folder.resolve()
    if is_installed(folder):
        return
    if not shutil.which("npm"):
        print("npm is not installed, so the tests that drive real agent CLIs will be skipped.")
        return
    try:
        install(folder)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot install the agent CLIs in {folder}: {error}")


if __name__ == "__main__":
    main()
