import io
import itertools
import sys

from humourkit import progress
from humourkit.progress import progress_bar


def _work(steps, **options):
    with progress_bar("Scoring", steps, "row", **options) as bar:
        for _ in range(steps):
            bar.update()
            bar.refresh()
        bar.write("A warning.", sys.stderr)


def test_a_log_gets_a_plain_line_now_and_then(capsys, monkeypatch):
    seconds = itertools.count()
    monkeypatch.setattr(progress, "monotonic", lambda: next(seconds))
    _work(50)
    log = capsys.readouterr().err
    assert "\r" not in log and "\x1b" not in log
    *lines, warning = log.splitlines()
    assert len(lines) == 3 and warning == "A warning."
    assert all(line.startswith("Scoring:") and "/50" in line for line in lines)


def test_quick_work_leaves_nothing_in_a_log(capsys):
    _work(50)
    assert capsys.readouterr().err == "A warning.\n"


def test_a_terminal_gets_a_bar_unless_it_is_not_wanted(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    for shown in (True, False):
        monkeypatch.setattr(sys, "stderr", Terminal())
        _work(3, shown=shown)
        assert ("\rScoring: 100%|" in sys.stderr.getvalue()) == shown
