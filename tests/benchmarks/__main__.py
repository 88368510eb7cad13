"""Runs each row in turn with its peer, and prints the medians as a Markdown table."""

import argparse
import functools
import statistics

from . import agents, app, checkouts, commands, jail, search, streams, terminals, web
from .contenders import App, Tmux, Wherry


def beside_tmux(row, stream=None, ours=Wherry, **options):
    def one_round():
        figures = []
        for kind in (ours, Tmux):
            with kind() as contender:
                figures.append(row(contender, *([stream()] if stream else []), **options))
        return figures

    return one_round


plain, coloured = functools.cache(streams.plain), functools.cache(streams.coloured)
claude = functools.cache(lambda: streams.recorded("claude"))
codex = functools.cache(lambda: streams.recorded("codex"))

ROWS = {
    "50 MB, plain": beside_tmux(terminals.flood, plain),
    "50 MB, coloured": beside_tmux(terminals.flood, coloured),
    "50 MB, Claude Code's redraws": beside_tmux(terminals.flood, claude),
    "50 MB, Codex's redraws": beside_tmux(terminals.flood, codex),
    "50 MB, coloured, attached": beside_tmux(terminals.flood, coloured, attached=True),
    "16 panes flood, 5 MB each": beside_tmux(terminals.flood, coloured, panes=16, megabytes=5),
    "Key echo while 15 flood": beside_tmux(terminals.echo, coloured),
    "Key echo in the app while 15 flood": beside_tmux(terminals.echo, coloured, ours=App),
    "50 MB, coloured, in the app": beside_tmux(terminals.flood, coloured, ours=App, attached=True),
    "The app's dashboard, 100 panes": app.dashboard,
    "Web: key to paint while 15 flood": lambda: web.key_to_paint(coloured()),
    "Web: key to paint, all quiet": lambda: web.key_to_paint(None),
    "Web: load with 16 panes": lambda: web.load(coloured()),
    "49 hidden spinners": beside_tmux(terminals.spinners),
    "50 idle shells": beside_tmux(terminals.idle),
    "A full history": beside_tmux(terminals.history, coloured),
    "One CLI call, 5 panes": lambda: commands.cli_call(5),
    "One CLI call, 100 panes": lambda: commands.cli_call(100),
    "Cold start to a shell": commands.cold_start,
    "Cold start, the first ever": lambda: commands.cold_start(first=True),
    "A state change, to a frontend": agents.state_latency,
    "Idle to next turn submitted, Claude Code": lambda: agents.turn_latency("claude"),
    "Idle to next turn submitted, Codex": lambda: agents.turn_latency("codex"),
    "Turns under fire": agents.turns_under_fire,
    "Checkout of 5,000 files": checkouts.rows,
    "Checkout of 50,000 files": lambda: checkouts.rows(copies=10, rounds=3),
    "Code search": search.rows,
    "A jailed command": jail.rows,
}

# These are slow, and either the same every time or made of many samples already.
ONCE = (
    "50 idle",
    "A full history",
    "A state change",
    "Idle to next",
    "Turns under fire",
    "Checkout",
)

parser = argparse.ArgumentParser(prog="tox -e bench --", description=__doc__)
parser.add_argument("words", nargs="*", help="run only the rows whose names have one of these")
parser.add_argument("--rounds", type=int, default=5)
options = parser.parse_args()

print("| Work | Figure | wherry | Peer | Peer / wherry |\n|---|---|--:|--:|--:|")
for name, one_round in ROWS.items():
    if options.words and not any(word.lower() in name.lower() for word in options.words):
        continue
    rounds = 1 if name.startswith(ONCE) else options.rounds
    ours, theirs = zip(*(one_round() for _ in range(rounds)), strict=True)
    for figure in ours[0]:
        own = statistics.median(each[figure] for each in ours)
        peer = statistics.median(each[figure] for each in theirs) if figure in theirs[0] else None
        ratio = f"{peer / own:.2f}" if peer and own else "-"
        shown = "-" if peer is None else f"{peer:.3g}"
        print(f"| {name} | {figure} | {own:.3g} | {shown} | {ratio} |", flush=True)
