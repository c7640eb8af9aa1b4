"""Families in the compact form that the page's script draws from."""

from collections.abc import Mapping, Sequence
from typing import Any

from humourkit.audit import Family
from humourkit.text import Marked, differences, normalise_all


def family_data(families: Sequence[Family], captions: Mapping[str, str]) -> list[dict[str, Any]]:
    texts = list({member.row.text: None for family in families for member in family.members})
    # The script folds case and width for its search, but cannot convert Traditional characters.
    simplified = {
        text: plain
        for text, plain in zip(texts, normalise_all(texts), strict=True)
        if not (plain.isascii() or set(plain) <= set(text.casefold()))
    }
    return [_family(family, simplified, captions) for family in families]


def _family(family: Family, simplified: dict[str, str], captions: Mapping[str, str]) -> dict[str, Any]:
    members = []
    for member in family.members:
        row = member.row
        label = row.label and f"{captions.get(row.part, 'label')} {row.label}"
        entry: dict[str, Any] = {"part": row.part, "id": row.id, "label": label, "text": row.text}
        if row.text in simplified:
            entry["plain"] = simplified[row.text]
        if member.via is not None:
            kind = "template" if member.template else str(member.kind)
            entry |= {"via": member.via, "kind": kind, "score": round(member.score or 0, 3)}
            if (earlier := family.members[member.via].row.text) != row.text:
                entry["marks"] = list(map(_lengths, differences(earlier, row.text)))
        members.append(entry)
    rows = [member.row for member in family.members]
    return {
        "members": members,
        "weakest": rows.index(family.weakest.b),
        "least": round(family.least_similarity, 3),
        "conflict": family.conflicting,
    }


def _lengths(stretches: Marked) -> list[int]:
    return [number for stretch, change in stretches for number in (len(stretch), int(change))]
