"""Crowds of similar rows, and crowds of files."""

import subprocess
import sys
from pathlib import Path

import pytest

from humourkit.audit import find_duplicates, run_audit
from tests.support.made_up import CHINESE, unrelated, write_csv
from tests.support.needs import slow

NOTICE = "This joke was hidden by the management for being too good for this forum. Ticket {}"
UNDER_A_CAP = """
import re, resource, sys
from humourkit.cli import main
resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
try:
    main(["audit", "report", "jokes.csv"])
finally:
    print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's figure for peak memory")
@pytest.mark.parametrize(("rows", "code", "said"), [(2_000, 0, "0 findings"), (20_000, 2, "the limit")])
@slow
def test_rows_on_one_template_fit_in_memory_or_are_refused(rows, code, said):
    write_csv("jokes.csv", [(NOTICE.format(number), "") for number in range(rows)])
    ran = subprocess.run([sys.executable, "-c", UNDER_A_CAP], capture_output=True, text=True)
    assert (ran.returncode, said in ran.stdout + ran.stderr) == (code, True), ran.stderr
    assert int(ran.stdout.split()[-1]) < 1_000_000
    assert code == 0 or "This joke was hidden" in ran.stderr


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_an_endless_list_of_pairs_is_refused(cli, suffix):
    write_csv("jokes.csv", [(CHINESE, 1)] * 20_000)
    ran = cli(f"audit duplicates jokes.csv --pairs pairs.{suffix}")
    assert (ran.code, "199,990,000 pairs" in ran.err, list(Path().glob("*pairs*"))) == (2, True, [])


def test_many_files_are_one_part_with_their_overlap_summed_up(cli):
    texts = unrelated(600)
    for number in range(60):
        own = texts[10 * number : 10 * number + 10]
        Path(f"{number:02}.txt").write_text("\n".join([*own, own[0], CHINESE]), encoding="utf-8")
    report = run_audit("*.txt")
    assert [(part.rows, part.identical.pairs) for part in report.parts] == [(720, 60 + 60 * 59 // 2)]
    found = {finding.check: finding for finding in report.findings}
    assert (len(report.findings), found["duplicates"].redundant, found["overlap"].overlap.copied) == (
        2,
        119,
        60,
    )
    assert {member.row.name for member in report.families[0].members} == {f"{n:02}.txt#12" for n in range(60)}
    assert cli("audit report *.txt --out a.html --fail-on overlap").code == 1


def test_the_shards_of_two_splits_are_still_checked_for_leakage():
    texts = unrelated(24)
    for number in range(12):
        write_csv(f"train-{number}.csv", [(texts[number], 1)])
        write_csv(f"test-{number}.csv", [(texts[12 + number], 1), (texts[11 - number], 1)])
    result = find_duplicates("*.csv")
    (leak,) = (finding for finding in result.findings if finding.check == "split-leakage")
    assert (sorted(part.rows for part in result.parts), leak.overlap.identical) == ([12, 24], 12)


def test_a_dozen_files_have_one_overlap_each():
    for number, text in enumerate(unrelated(12)):
        write_csv(f"{number}.csv", [(text, ""), (CHINESE, "")])
    assert [(f.check, f.overlap.copied) for f in run_audit("*.csv").findings] == [("overlap", 1)] * 12


def test_a_split_for_every_row_is_refused(cli):
    write_csv("jokes.csv", enumerate(unrelated(300)), ("user", "text"))
    ran = cli("audit report jokes.csv --split-column user")
    assert (ran.code, "300 parts" in ran.err) == (2, True)
