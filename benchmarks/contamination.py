"""`audit contamination` beside its peers, each on one core, start-up and reading included.

humourkit scans a gigabyte. A peer would take minutes, so it scans two smaller parts, which tell its start-up
from its rate, and its time for the gigabyte is worked out from those. The arguments choose among `english`,
`chinese`, `600` and `40000`. With `cpu`, times are CPU seconds, for a busy machine.
With `whole`, decon seeks the 600 rows in the whole gigabyte. It needs `python3.12` on the path.
"""

import json
import shutil
import sys
from functools import partial
from itertools import product
from pathlib import Path

from benchmarks import timing
from benchmarks.timing import HUMOURKIT, Timing, peer, timed

MEGABYTES, PLANTED = 1000, 200
# The megabytes in each peer's larger part. Its smaller part is one document.
PEERS = {"decon": 64, "datatrove": 4}


made = partial(timing.made, maker="dumps")


def recall(rows: list[int]) -> str:
    verbatim, edited = (sum(row // PLANTED == kind for row in rows) / PLANTED for kind in (0, 1))
    return f"found {verbatim:.1%} of verbatim copies and {edited:.1%} of those with a tenth edited"


def main(chosen: list[str]) -> None:
    def seconds(run: Timing) -> float:
        return run.cpu_seconds if "cpu" in chosen else run.seconds

    def ours(rows: Path, dump: Path, *options: object) -> Timing:
        return timed(
            [*HUMOURKIT, "audit", "contamination", rows, "--in", dump, "--json", "--state", ".", *options]
        )

    languages, sizes = (
        [each for each in kind if each in chosen] or kind
        for kind in (("chinese", "english"), ("600", "40000"))
    )
    pythons = {"decon": shutil.which("python3.12"), "datatrove": None}
    for language, size in product(languages, sizes):
        rows, dump, nothing = (
            made(f"{language}-{size}.jsonl"),
            made(f"{language}-{MEGABYTES}"),
            made(f"{language}-0"),
        )
        ours(rows, nothing)  # It compiles on its first run after install.
        one = ours(rows, dump, "--workers", 1)
        small = ours(rows, made(f"{language}-{PEERS['datatrove']}"))
        rows_found, too_short = (
            [row["number"] - 1 for row in json.loads(small.output)[key]]
            for key in ("found_rows", "too_short")
        )
        found = f"{recall(rows_found)}; {sum(row < 2 * PLANTED for row in too_short)} were too short to judge"
        print(f"{language}, {size} rows, {MEGABYTES:,} MB")
        print(
            f"{seconds(one):8.1f} s {MEGABYTES / seconds(one):6.1f} MB/s  humourkit, "
            f"{one.megabytes:.0f} MB; {found}"
        )
        if "cpu" not in chosen:
            every = ours(rows, dump)
            print(f"{every.seconds:8.1f} s {MEGABYTES / every.seconds:6.1f} MB/s  humourkit on every core")
        # datatrove is by far the slower, and takes minutes to index the larger benchmark.
        for name in PEERS if size == "600" else ["decon"]:
            share = MEGABYTES if "whole" in chosen and (name, size) == ("decon", "600") else PEERS[name]
            command = [*peer(name, name, pythons[name]), rows]
            start, part = timed([*command, nothing]), timed([*command, made(f"{language}-{share}")])
            whole = seconds(start) + (seconds(part) - seconds(start)) * MEGABYTES / share
            print(
                f"{whole:8.1f} s {MEGABYTES / whole:6.1f} MB/s  {name}: {whole / seconds(one):.1f}x, from "
                f"{seconds(start):.1f} s to start and {seconds(part):.1f} s for {share} MB; "
                f"{recall(json.loads(part.output.splitlines()[-1]))}",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
