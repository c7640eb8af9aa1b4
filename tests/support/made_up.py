"""Made-up texts and files. Every joke here is model-written."""

import csv
import random
from pathlib import Path

from humourkit.corpora import load

HAN = [chr(code) for code in range(0x4E00, 0x9FA5)]
CHINESE = "邻居家的鹅每天早上六点准时叫我起床，我问它周末能不能休息，它说它也只是个打工的，排班不归它管。"
TRADITIONAL = "鄰居家的鵝每天早上六點準時叫我起床，我問它週末能不能休息，它說它也只是個打工的，排班不歸它管。"
ENGLISH = (
    "The ferry captain apologised for the delay, explaining that the island had moved again overnight "
    "and that nobody at head office had thought to update the timetable or tell the seagulls."
)
HOSTILE = [
    '=HYPERLINK("file:///x","点我")&A1 这一行以等号开头',
    "<script>window.hacked = 1</script><img src=x onerror='window.hacked = 1'> 标签",
    "[/bold] [red]not markup[/red] at all",
    "\x1b[2J\x1b]0;title\x07 an escape code \x9b31m",
    "first line\n::error::forged annotation ##[error]too",
]


def unrelated(count, length=24, seed=0):
    """Texts that share next to nothing."""
    rng = random.Random(seed)
    return ["".join(rng.choices(HAN, k=length)) for _ in range(count)]


def write_csv(name, rows, header=("text", "label")):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return Path(name)


def corpus_of(rows, name="jokes.csv", kind=None):
    return load(write_csv(name, [(row, "") if isinstance(row, str) else row for row in rows]), kind)
