"""The leak check for a prompt of 5,000 characters. The peers seek whole rows only, and no excerpts."""

import sys
from functools import partial

from benchmarks.timing import HUMOURKIT, made, peer, timed, typical

PEERS = {"a partial_ratio loop": ["--loop"], "the same on every core": []}


def main() -> None:
    for language, corpus in (("chinese", "chinese"), ("english", "rjokes")):
        prompt, rows = made(f"{language}.txt"), made(f"{corpus}.csv")
        command = [*HUMOURKIT, "audit", "leakage", prompt, "--against", rows]
        call = [sys.executable, "-m", "benchmarks.jobs", f"check_leakage({str(prompt)!r}, frame)", rows, rows]
        print(f"{corpus}\n{timed(command, first_run=True)}  the command's first run after install")
        for interface, program, inner in (("the command", command, False), ("from a DataFrame", call, True)):
            ours = typical(partial(timed, program, inner=inner))
            print(f"{ours}  {interface}", flush=True)
            for title, options in PEERS.items():
                theirs = typical(
                    partial(timed, [*peer("partial_ratio"), prompt, rows, *options], inner=inner)
                )
                print(f"{theirs}    {title}: {theirs.seconds / ours.seconds:.1f}x", flush=True)


if __name__ == "__main__":
    main()
