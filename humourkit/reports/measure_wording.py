"""The measures' results as sentences and tables, for the terminal and the page alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from humourkit.corpora.table import counted
from humourkit.measures import FramesResult, PunsResult, SurprisalResult
from humourkit.measures.frames.contrasts import CHECKED, CONTROLS
from humourkit.measures.frames.design import INCONGRUOUS, LITERAL
from humourkit.measures.rows import Measured
from humourkit.reports.plain import figure, interval, one_line, p_value
from humourkit.reports.withheld import withheld
from humourkit.stats.contrasts import PairedContrast, RankContrast, Welch
from humourkit.stats.regression import Correlation

_FOILS = {
    INCONGRUOUS: "incongruous foils",
    CHECKED: "incongruous foils that pass the check",
    LITERAL: "literal foils",
}
_SPIKE = {
    "mean_bits": "Punchline, mean bits a token",
    "peak_bits": "Peak, bits",
    "sharpness": "Sharpness",
    "recovery": "Recovery, tokens",
    "context_damage": "Context damage, bits a token",
}
_MOST_REASONS, _MOST_WORDS = 5, 8


@dataclass(frozen=True)
class Listing:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


def unscored_lines(result: Measured) -> Iterator[str]:
    names = defaultdict(list)
    for row in sorted(result.unscored, key=lambda row: not row.failed):
        names[row.reason].append(one_line(row.row.name, 80))
    for reason, rows in list(names.items())[:_MOST_REASONS]:
        listed = ", ".join(rows[:3]) + (", …" if len(rows) > 3 else "")
        yield f"Not scored, {counted(len(rows), 'row')} ({listed}): {one_line(reason, 200)}."
    if len(names) > _MOST_REASONS:
        yield f"In all, {len(result.unscored):,} rows were not scored. --out gives each one's reason."


def surprisal_listing(result: SurprisalResult) -> Listing:
    punchlines = [text.punchline for text in result.texts if text.punchline]
    columns = {"Whole text, mean bits a token": [text.mean_bits for text in result.texts]}
    for field, name in _SPIKE.items() if punchlines else ():
        columns[name] = [
            value for punchline in punchlines if (value := getattr(punchline, field)) is not None
        ]
    medians = {name: figure(median(values) if values else None) for name, values in columns.items()}
    if result.rows == 1:
        return Listing("Figures", ["Measure", "Value"], list(medians.items()))
    rows = [(name, len(values), medians[name]) for name, values in columns.items()]
    return Listing("Figures", ["Measure", "Rows", "Median"], rows)


def frames_headline(result: FramesResult) -> str:
    return (
        f"{counted(result.rows, 'text')}, as read by {result.model}. The benefit is the bits that a "
        "punchline token saves under the joke frame, against the memo frame."
    )


def frame_listings(result: FramesResult) -> Iterator[Listing]:
    if CONTROLS not in result.frames[0].contrasts:
        rows = [(tests.frame.name, interval(tests.benefit)) for tests in result.frames if tests.benefit]
        yield Listing("The jokes' benefit", ["Wording", "Median [95%]"], rows)
    check = result.foil_checks.get(INCONGRUOUS)
    for name, first in result.frames[0].contrasts.items():
        if name == CHECKED and check and check.as_surprising == check.foils:
            continue  # It would repeat the table above.
        if isinstance(first, RankContrast):
            jokes, controls = map(counted, first.rows, ("joke", "control"))
            title = f"{jokes} against {controls} (Mann-Whitney)"
            headings = ["Jokes' median", "Controls'", "Cliff's δ [95%]", "U"]
        else:
            title = f"Real punchlines against {_FOILS[name]}, {counted(first.pairs, 'pair')} (Wilcoxon)"
            headings = ["Real wins", "Median lead [95%]"]
        swept = len(result.frames) > 1
        lines = [
            [tests.frame.name, *_cells(tests.contrasts[name]), *([_p(tests.holm_p[name])] if swept else [])]
            for tests in result.frames
        ]
        yield Listing(title, ["Wording", *headings, "p", *(["Holm p"] if swept else [])], lines)


def _cells(contrast: RankContrast | PairedContrast) -> list[object]:
    if isinstance(contrast, PairedContrast):
        return [contrast.wins, interval(contrast.median), _p(contrast.p)]
    medians = map(figure, contrast.medians)
    return [
        *medians,
        interval(contrast.cliffs_delta),
        f"{contrast.u:,.1f}".removesuffix(".0"),
        _p(contrast.p),
    ]


def _p(value: float | None) -> str:
    return "undefined" if value is None else p_value(value).removeprefix("p ").removeprefix("= ")


def frame_cautions(result: FramesResult) -> Iterator[str]:
    first = result.frames[0]  # Each wording has the same rows, and so the same reasons.
    leads = {f"the lead over {_FOILS[name]}": found.median for name, found in first.foils.items()}
    own = {"Cliff's δ": first.controls.cliffs_delta} if first.controls else {"the benefit": first.benefit}
    yield from withheld((own | leads).items())
    for kind, check in result.foil_checks.items():
        why = (
            "The others cannot show that the frame rewards more than surprise."
            if kind == INCONGRUOUS
            else "Literal foils need not be."
        )
        yield (
            f"Check: with no frame, {check.as_surprising:,} of {check.foils:,} {kind} foils are at least as "
            f"surprising as the real punchline. {why if check.as_surprising < check.foils else ''}"
        ).rstrip()


def pun_headline(result: PunsResult) -> str:
    puns = f", {result.puns:,} of them puns" if result.puns else ""
    evidence = "estimates by models" if result.automatic else "the corpus's ratings"
    terms = (
        "the all-relevant term alone, as published"
        if result.as_published
        else "the sum that the paper describes"
    )
    return f"{counted(result.rows, 'sentence')}{puns}, scored from {evidence}. Ambiguity uses {terms}."


def pun_listings(result: PunsResult) -> Iterator[Listing]:
    study = result.study
    if study.fit:
        fits = {
            "Ambiguity and distinctiveness": study.fit,
            "Log odds and distinctiveness": study.log_odds_fit,
            "Number of content words": study.length_fit,
        }
        rows = [
            (
                name,
                figure(fit.r_squared, 3),
                figure(fit.held_out_r_squared, 3),
                f"F{fit.df} = {fit.f:.2f}",
                _p(fit.p),
            )
            for name, fit in fits.items()
            if fit
        ]
        title = f"Predicting funniness. Each of {study.fit.groups:,} homophone groups is held out in turn"
        yield Listing(title, ["From", "R²", "Held-out R²", "F", "p by group"], rows)
    tests = {
        "Ambiguity, puns against the rest": study.ambiguity_t,
        "Distinctiveness, puns against the rest": study.distinctiveness_t,
        "Ambiguity with funniness, within puns": study.ambiguity_r,
        "Distinctiveness with funniness, within puns": study.distinctiveness_r,
        "Funniness, most distinctive quartile against other puns": study.top_quartile_t,
    }
    if lines := [(name, _statistic(test), _p(test.p)) for name, test in tests.items() if test]:
        yield Listing("Welch's t and Pearson's r", ["Comparison", "Statistic", "p by group"], lines)


def pun_cautions(result: PunsResult) -> Iterator[str]:
    if any(pun_listings(result)):
        yield "Each p counts sentences that share a homophone as one, and is undefined for too few groups."
    yield from withheld(
        (f"the mean grade of Q{at}", q.funniness) for at, q in enumerate(result.study.quartiles, 1)
    )


def _statistic(test: Welch | Correlation) -> str:
    return f"t({test.df:.2f}) = {test.t:z.2f}" if isinstance(test, Welch) else f"r = {test.r:z.2f}"


def supporters(words: Sequence[str]) -> str:
    return ", ".join([*words[:_MOST_WORDS], *(["…"] if len(words) > _MOST_WORDS else [])]) or "no word"


def small(value: float) -> str:
    """Ambiguity spans many powers of ten."""
    return f"{value:.2f}" if value >= 0.01 or not value else f"{value:.1e}"
