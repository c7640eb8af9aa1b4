"""Readers for the public corpora. Each takes a part's files and returns its table. A manifest names one."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any
from xml.etree import ElementTree

from rapidfuzz import fuzz

from humourkit.corpora.files import FileOptions, decode, read_bytes, read_table
from humourkit.corpora.table import Table

_UTF8 = FileOptions(encoding="utf-8", skip_rows="none")
_C3_WRITERS = ("real", "RNN", "GPT", "UniLM", "Zhouwenwang", "T5", "GPT-3", "GPT-3 tuned", "CPM", "PanGu")
_C3_SCORES = {"humour": "h_score", "overall": "is_best", "fluent": "f_score"}


def _lines(path: Path) -> list[str]:
    return decode(read_bytes(path), "utf-8", str(path))[0].rstrip("\n").split("\n")


def table(path: Path) -> Table:
    """Read a plain table, in which a column with no name holds the ids."""
    columns = read_table(path, _UTF8).columns
    return Table({name or "id": cells for name, cells in columns.items()})


def text_then_label(path: Path) -> Table:
    """Read lines that each hold a text, a tab and a label."""
    texts, labels = zip(*(line.rsplit("\t", 1) for line in _lines(path)), strict=True)
    return Table({"text": texts, "label": labels})


def label_then_text(path: Path) -> Table:
    """Read lines that each hold a label, a tab and a text."""
    labels, texts = zip(*(line.split("\t", 1) for line in _lines(path)), strict=True)
    return Table({"label": labels, "text": texts})


def chinesepun(path: Path) -> Table:
    """Read ChinesePun's JSON. Ids restart in each type of pun, so the type becomes part of the id."""
    return Table.from_records(
        [
            {"id": f"{kind}-{pun['id']}", "text": pun["content"], "label": kind, **pun["key_words"]}
            for kind, puns in json.loads(path.read_bytes()).items()
            for pun in puns
        ]
    )


def cmhl(levels: Path, skills: Path) -> Table:
    """Read CMHL's two files, which list the same jokes in the same order, and never quote."""
    columns: dict[str, Sequence[str]] = {}
    for path in (levels, skills):
        columns |= {name: cells for name, *cells in zip(*(r.split("\t") for r in _lines(path)), strict=True)}
    names = list(columns)[4:]
    rows = zip(*(columns[name] for name in names), strict=True)
    used = ["+".join(name for name, flag in zip(names, row, strict=True) if flag == "1") for row in rows]
    return Table({**columns, "Skills": used})


def semeval2017(sentences: Path, puns: Path, places: Path) -> Table:
    """Read SemEval-2017's sentences, with the files that say which hold a pun and at which word."""
    is_pun, place = (dict(line.split("\t") for line in _lines(path)) for path in (puns, places))
    records = []
    for sentence in ElementTree.fromstring("\n".join(_lines(sentences))):
        words, name = {word.attrib["id"]: word.text or "" for word in sentence}, sentence.attrib["id"]
        pun = place.get(name)
        records.append(
            {
                "id": name,
                "text": " ".join(words.values()),
                "label": is_pun[name],
                "pun_word": words[pun] if pun else None,
                "pun_place": list(words).index(pun) + 1 if pun else None,
            }
        )
    return Table.from_records(records)


def pun2pun(*paths: Path) -> Table:
    """Read the sentences and the pun words of each type. Ids restart in each, and the words are free text."""
    records = []
    for kind, sentences, puns in zip(("homophonic", "homographic"), paths[::2], paths[1::2], strict=True):
        for row, line in zip(json.loads(sentences.read_bytes()), _lines(puns), strict=True):
            noted = json.loads(line)["pun"]
            pieces = (piece.strip() for piece in re.findall(r"(?:[^\W\d]|[ '’-])+", noted))
            words = [w for piece in pieces for w in ([piece] if piece.isascii() else piece.split()) if w]
            name = f"{kind}-{row['index']}"
            records.append(
                {"id": name, "text": row["sentence"], "label": kind, "pun": noted, "pun_words": words}
            )
    return Table.from_records(records)


def c3_real(*paths: Path) -> Table:
    """Read the C3 passages that are from real scripts."""
    return Table.from_records([row for row in _c3(paths) if row["writer"] == _C3_WRITERS[0]])


def c3_generated(*paths: Path) -> Table:
    """Read the C3 passages that models wrote."""
    return Table.from_records([row for row in _c3(paths) if row["writer"] != _C3_WRITERS[0]])


def _c3(paths: Sequence[Path]) -> Iterator[dict[str, Any]]:
    """A text is the ten lines that were rated, without the ten before them that ten passages share."""
    passages, prompts, ratings = (json.loads(path.read_bytes())["RECORDS"] for path in paths)
    openings, rated = {prompt["id"]: prompt["prompt"] for prompt in prompts}, defaultdict(list)
    for rating in ratings:
        rated[rating["prompt_id"], rating["model_id"]].append(rating)
    for passage in passages:
        script, own = passage["prompt_id"], rated[passage["prompt_id"], passage["type"]]
        yield {
            "id": passage["id"],
            "text": passage["content"],
            **{name: round(fmean(r[key] for r in own), 4) for name, key in _C3_SCORES.items()},
            "writer": _C3_WRITERS[passage["type"] - 1],
            "script": script,
            "opening": openings[script],
            **{f"judge_{at + 1}": own[at]["h_score"] if at < len(own) else None for at in range(6)},
        }


def humicroedit(path: Path) -> Table:
    """Read Humicroedit, whose text is the edited headline. Five grades of 0 were saved as one 0."""
    read = table(path)
    edits = zip(read.columns["original"], read.columns["edit"], strict=True)
    texts = [edit.join(re.split(r"<[^<>]*/>", headline, maxsplit=1)) for headline, edit in edits]
    grades = [digits.zfill(5) for digits in read.columns["grades"]]
    judges = {f"judge_{n + 1}": [row[n : n + 1] for row in grades] for n in range(15)}
    return read.with_columns({"text": texts, **judges})


def kao2016(*paths: Path) -> Table:
    """Read three files for identical homophones, and three for near ones. Ids restart in each set."""
    return Table.from_records([*_kao_set("identical", paths[:3]), *_kao_set("near", paths[3:])])


def _kao_set(homophone: str, paths: Sequence[Path]) -> Iterator[dict[str, Any]]:
    sentences, pairs, unigrams = (
        csv.DictReader(decode(read_bytes(path), "cp1252", str(path))[0].split("\n")) for path in paths
    )
    # Where a word is listed twice, the authors took its last entry.
    priors = {row["m1"].lower(): [float(row["m1Prob"]), float(row["m2Prob"])] for row in unigrams}
    words: dict[str, list[dict[str, Any]]] = {}
    for row in pairs:
        relatedness, probability = (
            [float(row[f"{meaning}_{figure}"]) for meaning in ("m1", "m2")]
            for figure in ("relatedness", "trigram")
        )
        rated = {"word": row["word"], "relatedness": relatedness, "probability": probability}
        words.setdefault(row["sentenceID"], []).append(rated)
    for row in sentences:
        if row["sentenceType"] == "depunned":
            continue
        text, rated_words = " ".join(row["sentence"].replace("#", "").split()), words[row["sentenceID"]]
        # The files give a dictionary form, such as flea, where the sentence has fleas.
        written = max(
            re.findall(r"[\w']+", text), key=lambda word: fuzz.ratio(word.lower(), row["m1"].lower())
        )
        yield {
            "id": f"{homophone}-{row['sentenceID']}",
            "text": text,
            "label": row["funniness"],
            "type": row["sentenceType"],
            "homophone": homophone,
            "pair": f"{homophone}-{row['homophoneID']}",
            "pun_word": written,
            "alternative": row["m2"].lower(),
            "priors": priors[rated_words[0]["word"].lower()],
            "rated_words": rated_words,
        }
