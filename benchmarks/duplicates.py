"""The whole `audit duplicates` command on a CSV file, start-up included. Arguments choose the inputs."""

import json
import sys
from collections import defaultdict
from functools import partial

from benchmarks.search import pairs_of, searched
from benchmarks.timing import HUMOURKIT, Timing, made, peer, timed, typical

SCRIPT = ("a script of pandas, OpenCC, rensa and rapidfuzz", "rensa", None)
PEERS = {
    "chinese": [SCRIPT, ("text-dedup", "text_dedup", "text-dedup"), ("cleanlab", "cleanlab", None)],
    "recombined-150000": [SCRIPT],
    "recombined-411000": [SCRIPT],
    "recombined-1000000": [SCRIPT],
}


def recall(timing: Timing, pairs: set[tuple[int, int]]) -> float:
    """The share of true pairs whose rows the peer put in one group."""
    groups_of = defaultdict(set)
    for number, group in enumerate(json.loads(timing.output.splitlines()[-1])):
        for row in group:
            groups_of[row].add(number)
    return sum(bool(groups_of[a] & groups_of[b]) for a, b in pairs) / len(pairs)


def main(chosen: list[str]) -> None:
    print(f"{typical(partial(timed, [*HUMOURKIT, '--help']))}  --help")
    for name in chosen or PEERS:
        path = made(f"{name}.csv")
        command = [*HUMOURKIT, "audit", "duplicates", path]
        first, ours = timed(command, first_run=True), typical(partial(timed, command))
        print(f"{name}\n{ours}  humourkit\n{first}  on its first run after install", flush=True)
        pairs = pairs_of(searched(name, "humourkit"))
        for title, script, group in PEERS.get(name, [SCRIPT]):
            theirs = typical(partial(timed, [*peer(script, group), path]))
            ratio = theirs.seconds / ours.seconds
            print(f"{theirs}  {title}: {ratio:.1f}x; recall {recall(theirs, pairs):.4f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
