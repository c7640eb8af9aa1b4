"""Near-duplicate search at 0.8, from normalised text to verified pairs. Arguments choose the inputs."""

import json
import sys

from benchmarks.timing import Timing, made, timed, typical

# rensa's numbers are its gram size, bands and rows to a band. For rjokes, the quickest found to reach 0.99.
PEERS = {
    "chinese": ["rensa 2 32 3", "cdist"],
    "recombined-411000": ["rensa 2 32 3"],
    "rjokes": ["rensa 4 42 3", "cdist"],
}


def searched(name: str, searcher: str, first_run: bool = False) -> Timing:
    command = [sys.executable, "-m", "benchmarks.searchers", made(f"{name}.json"), *searcher.split()]
    return timed(command, inner=True, first_run=first_run)


def pairs_of(timing: Timing) -> set[tuple[int, int]]:
    return set(map(tuple, json.loads(timing.output.splitlines()[0])))


def main(chosen: list[str]) -> None:
    for name in chosen or PEERS:
        first, ours = (
            searched(name, "humourkit", first_run=True),
            typical(lambda name=name: searched(name, "humourkit")),
        )
        pairs = pairs_of(ours)
        print(f"{name}: {len(pairs):,} pairs\n{ours}  humourkit\n{first}  on its first run after install")
        print(f"{searched(name, 'again')}  called again in one process", flush=True)
        for peer in PEERS.get(name, ["rensa 2 32 3"]):
            theirs = typical(lambda name=name, peer=peer: searched(name, peer))
            found = pairs_of(theirs)
            missed, recall = len(pairs - found), len(found & pairs) / len(pairs)
            misses = f"recall {recall:.4f}; it misses {missed:,}, and we miss {len(found - pairs):,}"
            print(f"{theirs}  {peer}: {theirs.seconds / ours.seconds:.1f}x; {misses}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
