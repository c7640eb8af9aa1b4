"""The whole `audit leakage` command, for a prompt of 5,000 characters. The peer seeks no excerpts."""

from functools import partial

from benchmarks.timing import HUMOURKIT, made, peer, timed, typical


def main() -> None:
    for language, corpus in (("chinese", "chinese"), ("english", "rjokes")):
        prompt, rows = made(f"{language}.txt"), made(f"{corpus}.csv")
        command = [*HUMOURKIT, "audit", "leakage", prompt, "--against", rows]
        first, ours = timed(command, first_run=True), typical(partial(timed, command))
        print(f"{corpus}\n{ours}  humourkit\n{first}  on its first run after install", flush=True)
        for title, options in (("a partial_ratio loop", ["--loop"]), ("the same on every core", [])):
            theirs = typical(partial(timed, [*peer("partial_ratio"), prompt, rows, *options]))
            print(f"{theirs}  {title}: {theirs.seconds / ours.seconds:.1f}x", flush=True)


if __name__ == "__main__":
    main()
