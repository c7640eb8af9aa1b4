"""The finder against brute force."""

import random
import unicodedata

import pytest
from rapidfuzz import fuzz

from humourkit.text import Finder, normalise, normalise_all, similarity
from tests.support.dumps import prose
from tests.support.made_up import CHINESE, ENGLISH, HAN, TRADITIONAL, unrelated

KOREAN = "선장은 섬이 밤새 또 움직였다며 지연을 사과했다"
FRENCH = "Le phare a déposé un congé, mais personne n’a prévenu la marée ni l’été"


@pytest.mark.parametrize(
    ("row", "copy"),
    [
        (CHINESE, TRADITIONAL[:-1]),
        (TRADITIONAL, CHINESE[:-1].replace("，", " ​\n")),
        ("他找藉口說乾隆不瞭解", "他找藉口說乾隆不瞭解"),
        (ENGLISH, ENGLISH[:-1].upper().replace(" ", " *** ")),
        (ENGLISH, ENGLISH[:-1].replace("ffi", "ﬃ").replace("e", "ｅ").replace("T", "𝐓")),
        (FRENCH, unicodedata.normalize("NFD", FRENCH)),
        (KOREAN, KOREAN),
        (KOREAN, unicodedata.normalize("NFD", KOREAN)),
    ],
)
def test_a_copy_in_another_form_is_placed_exactly(row, copy):
    before = f"😀 Straße ㈱ é {prose(30)}：“"
    (found,) = Finder([normalise(row)], 0.8).find(["", "nothing", f"{before}{copy}”\ud83d {prose(9)}"])
    assert found[1:] == (2, len(before), len(before) + len(copy), 1)


@pytest.mark.parametrize("alphabet", [HAN[:2000], "abcdefghijklmnopqrstuvwxyz"], ids=["chinese", "letters"])
def test_hits_are_those_of_brute_force(alphabet):
    rng = random.Random(1)

    def text(low, high):
        return "".join(rng.choices(alphabet, k=rng.randint(low, high)))

    def edited(row, share):
        return "".join(
            rng.choice(["", text(1, 1), c + text(1, 1)]) if rng.random() < share else c for c in row
        )

    rows = normalise_all([text(40, 300 if at % 5 == 0 else 80) for at in range(40)])
    documents = [f"{text(300, 320)}, {edited(rng.choice(rows), at / 500)}. {text(0, 9)}" for at in range(200)]
    truth = {
        (row, at): score / 100
        for at, document in enumerate(normalise_all(documents))
        for row in range(len(rows))
        if (score := fuzz.partial_ratio(rows[row], document, score_cutoff=80))
    }
    found = Finder(rows, 0.8).find(documents)
    assert 100 < len(truth) < 200 and len(found) >= 0.97 * len(truth)
    for row, at, start, stop, score in found:
        assert score == pytest.approx(truth[row, at])
        assert score == pytest.approx(similarity(rows[row], normalise(documents[at][start:stop])))


def test_only_a_real_end_may_cut_a_copy_short():
    (row,) = normalise_all(unrelated(1, 30))
    finder, filler = Finder([row], 0.8), prose(40)
    assert [
        found.document for found in finder.find([row[8:] + filler, filler + row[:22], row[:21], row[:19]])
    ] == [0, 1, 2]
    assert finder.find([filler + row[:22] + filler]) == []
    assert finder.find([row[8:] + filler + row[:22]], cut=(True, True)) == []


def test_a_copy_does_not_span_documents_and_the_closest_is_given():
    (row,) = normalise_all(unrelated(1, 30))
    finder, near = Finder([row], 0.8), row[:9] + "x" + row[10:]
    assert finder.find([row[:15], row[15:]]) == []
    assert finder.find([row, f"{near} {prose(50)} {row}"])[1].score == 1


def test_a_document_of_laughter_is_one_hit_for_each_row():
    assert len(Finder(["哈" * 12, "哈" * 20, "ha" * 20], 0.8).find(["哈" * 50_000 + "ha" * 50_000])) == 3
