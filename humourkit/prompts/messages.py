"""The prompt. All but the joke is the same for every row and comes first, so a server computes it once."""

from humourkit.prompts.answer import NO_MECHANISM_CODE, mechanism_codes
from humourkit.prompts.taxonomy import DATA, Category, Taxonomy

_GROUPS = {"logical": "逻辑", "imagistic": "形象"}


def instructions_for(taxonomy: Taxonomy) -> str:
    coded = zip(mechanism_codes(taxonomy), taxonomy.mechanisms, strict=True)
    return (
        (DATA / "instructions.zh.txt")
        .read_text(encoding="utf-8")
        .format(
            **{name: text.strip() for name, text in taxonomy.guidance.items()},
            mechanism_list="\n".join(f"{code}. {_entry(mechanism)}" for code, mechanism in coded),
            bonus_list="\n".join(f"- {_entry(bonus)}" for bonus in taxonomy.bonuses),
            none=NO_MECHANISM_CODE,
        )
        .strip()
    )


def messages_for(instructions: str, joke: str) -> list[dict[str, str]]:
    """The joke goes in as it was typed, since punctuation can be the joke."""
    return [{"role": "system", "content": instructions}, {"role": "user", "content": joke}]


def _entry(category: Category) -> str:
    tags = "，".join(filter(None, [category.id, _GROUPS.get(category.group or "")]))
    example = f"\n  例：{category.example}" if category.example else ""
    return f"{category.name}（{tags}）：{category.definition}{example}"
