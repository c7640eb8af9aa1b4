"""What the measures say: surprisal, frames, puns and theoretical laughter time."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from humourkit.corpora.table import counted
from humourkit.measures import FramesResult, PunsResult, SurprisalResult
from humourkit.measures.formula import GagTime, LaughterTime
from humourkit.measures.formula.values import DRAWS, RANGES
from humourkit.measures.frames.contrasts import CHECKED, CONTROLS
from humourkit.measures.frames.design import INCONGRUOUS, LITERAL
from humourkit.measures.puns.evaluation import PunScore, PunStudy
from humourkit.measures.rows import Measured
from humourkit.measures.surprisal import TOKEN_COLUMNS, TextSurprisal
from humourkit.reports.areas.measure_charts import frame_plots, pun_plots
from humourkit.reports.areas.phrases import and_more, interval, lines, opening, records, withheld
from humourkit.reports.areas.timings import timed_gags
from humourkit.reports.blocks import Blocks, Card, Group, Line, Listing, Medium, Plot, Title
from humourkit.stats.contrasts import PairedContrast, RankContrast, Welch
from humourkit.stats.regression import Correlation
from humourkit.wording import Shown, figure, one_line, p_value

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
_MOST_REASONS, _MOST_WORDS, _LONGEST_BAR = 5, 8, 40
_TEXTS_ON_A_PAGE, _PUNS_IN_TERMINAL, _GAGS_SHOWN = 50, 3, 30


def _opening(result: Measured, measure: str, headline: str) -> Blocks:
    yield Title(measure, result.title)
    yield from opening(result.missing, result.notes)
    names = defaultdict(list)
    for row in sorted(result.unscored, key=lambda row: not row.failed):
        names[row.reason].append(one_line(row.row.name, 80))
    for reason, rows in list(names.items())[:_MOST_REASONS]:
        listed = ", ".join(rows[:3]) + (", …" if len(rows) > 3 else "")
        yield Line(f"Not scored, {counted(len(rows), 'row')} ({listed}): {one_line(reason, 200)}.", "caution")
    if len(names) > _MOST_REASONS:
        unscored = f"In all, {len(result.unscored):,} rows were not scored."
        yield Line(f"{unscored} --out gives each one's reason.", "caution")
    yield Line(headline)
    columns = result.table.columns
    scores = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    yield Listing("scores", scores, only="tables")


def _p(value: float | None) -> Shown:
    text = "undefined" if value is None else p_value(value).removeprefix("p ").removeprefix("= ")
    return Shown(value, text)


def surprisal(result: SurprisalResult) -> Blocks:
    """Say the median surprisal of the texts and their punchlines, and the bits of single tokens."""
    yield from _opening(result, "surprisal", f"{counted(result.rows, 'text')}, as read by {result.model}.")
    if result.rows == 1:
        yield Listing("bars", _token_bars(result.texts[0]), "Bits for each token", left=3, only="terminal")
    punchlines = [text.punchline for text in result.texts if text.punchline]
    columns = {"Whole text, mean bits a token": [text.mean_bits for text in result.texts]}
    for field, name in _SPIKE.items() if punchlines else ():
        columns[name] = [value for each in punchlines if (value := getattr(each, field)) is not None]
    rows = (
        {"Measure": name, "Value": middle}
        if result.rows == 1
        else {"Measure": name, "Rows": len(values), "Median": middle}
        for name, values in columns.items()
        for middle in [figure(median(values) if values else None)]
    )
    yield Listing("figures", rows, "Figures")
    if punchlines:
        yield Line(result.caution, "aside")
    first = f", in the first {_TEXTS_ON_A_PAGE} texts" if result.rows > _TEXTS_ON_A_PAGE else ""
    yield Plot("tokens", [result.texts[:_TEXTS_ON_A_PAGE]], f"Bits for each token{first}")
    tokens = (dict(zip(TOKEN_COLUMNS, row, strict=True)) for row in result.token_rows())
    yield Listing("tokens", tokens, only="tables")


def _token_bars(text: TextSurprisal) -> Iterator[dict[str, object]]:
    longest = min(_LONGEST_BAR, shutil.get_terminal_size().columns // 2)
    scale = min(2, longest / max(1, *(token.bits or 0 for token in text.tokens)))
    for token in text.tokens:
        mark = "█" if token.in_punchline or not text.punchline else "░"
        yield {
            "Token": token.text + (f" ({token.model_tokens} tokens)" if token.model_tokens > 1 else ""),
            "Bits": Shown(token.bits, f"{'none' if token.bits is None else figure(token.bits)!s:>5}"),
            "░ set-up  █ punchline" if text.punchline else "": mark * round(scale * (token.bits or 0)),
        }


def frames(result: FramesResult) -> Blocks:
    """Say how much each wording of the joke frame saves, against controls and against foils."""
    headline = (
        f"{counted(result.rows, 'text')}, as read by {result.model}. The benefit is the bits that a "
        "punchline token saves under the joke frame, against the memo frame."
    )
    yield from _opening(result, "joke-frame benefit", headline)
    first = result.frames[0]  # Each wording has the same rows, and so the same contrasts and cautions.
    if CONTROLS not in first.contrasts:
        rows = (
            {"Wording": t.frame.name, "Median [95%]": interval(t.benefit)} for t in result.frames if t.benefit
        )
        yield Listing("benefit", rows, "The jokes' benefit")
    check = result.foil_checks.get(INCONGRUOUS)
    # If every foil passes the check, their table would repeat the one above.
    all_pass = check and check.as_surprising == check.foils
    yield from (_contrasts(result, name) for name in first.contrasts if not (name == CHECKED and all_pass))
    leads = {f"the lead over {_FOILS[name]}": found.median for name, found in first.foils.items()}
    own = {"Cliff's δ": first.controls.cliffs_delta} if first.controls else {"the benefit": first.benefit}
    yield from withheld((own | leads).items())
    for kind, check in result.foil_checks.items():
        why = (
            " The others cannot show that the frame rewards more than surprise."
            if kind == INCONGRUOUS
            else " Literal foils need not be."
        )
        yield Line(
            f"Check: with no frame, {check.as_surprising:,} of {check.foils:,} {kind} foils are at least as "
            f"surprising as the real punchline.{why if check.as_surprising < check.foils else ''}",
            "aside",
        )
    for frame in (tests.frame for tests in result.frames):
        memo = f"“{frame.memo.strip()}”" if frame.memo else "no frame"
        wording = Line(f"“{frame.joke.strip()}” against {memo}")
        plots = Group("", frame_plots(result, frame.name), layout="columns")
        yield Group(f"Wording: {frame.name}", [wording, plots], only="page")


def _contrasts(result: FramesResult, name: str) -> Listing:
    rows = (
        {"Wording": tests.frame.name, **_contrast(tests.contrasts[name]), "p": _p(tests.contrasts[name].p)}
        | ({"Holm p": _p(tests.holm_p[name])} if len(result.frames) > 1 else {})
        for tests in result.frames
    )
    first = result.frames[0].contrasts[name]
    if isinstance(first, RankContrast):
        jokes, controls = map(counted, first.rows, ("joke", "control"))
        return Listing("controls", rows, f"{jokes} against {controls} (Mann-Whitney)")
    title = f"Real punchlines against {_FOILS[name]}, {counted(first.pairs, 'pair')} (Wilcoxon)"
    return Listing("foils", rows, title, about={"foils": name, "pairs": first.pairs})


def _contrast(contrast: RankContrast | PairedContrast) -> dict[str, object]:
    if isinstance(contrast, PairedContrast):
        return {"Real wins": contrast.wins, "Median lead [95%]": interval(contrast.median)}
    return {
        "Jokes' median": figure(contrast.medians[0]),
        "Controls'": figure(contrast.medians[1]),
        "Cliff's δ [95%]": interval(contrast.cliffs_delta),
        "U": Shown(contrast.u, f"{contrast.u:,.1f}".removesuffix(".0")),
    }


def puns(result: PunsResult) -> Blocks:
    """Say how well ambiguity and distinctiveness predict funniness, and the words behind the top scores."""
    share = f", {result.puns:,} of them puns" if result.puns else ""
    evidence = "estimates by models" if result.automatic else "the corpus's ratings"
    terms = "all-relevant term alone, as published" if result.as_published else "sum that the paper describes"
    sentences = counted(result.rows, "sentence")
    headline = f"{sentences}{share}, scored from {evidence}. Ambiguity uses the {terms}."
    yield from _opening(result, "pun ambiguity and distinctiveness", headline)
    if listings := list(_pun_tests(result.study)):
        yield from listings
        counting = "Each p counts sentences that share a homophone as one"
        yield Line(f"{counting}, and is undefined for too few groups.", "aside")
    quartiles = list(enumerate(result.study.quartiles, 1))
    yield from withheld((f"the mean grade of Q{at}", quartile.funniness) for at, quartile in quartiles)
    rows = ({"quartile": at, **vars(q), "funniness": interval(q.funniness)} for at, q in quartiles)
    yield Listing("quartiles", rows, only="tables")
    yield Group("", pun_plots(result), layout="columns", only="page")
    ranked = sorted(result.sentences, key=lambda score: -score.ambiguity)[:_TEXTS_ON_A_PAGE]
    cards = (_pun(score, None if at < _PUNS_IN_TERMINAL else "page") for at, score in enumerate(ranked))
    which = ", in the most ambiguous sentences" if result.rows > _PUNS_IN_TERMINAL else ""
    yield Group(f"The words that support each meaning{which}", cards)


def _pun_tests(study: PunStudy) -> Blocks:
    fits = {
        "Ambiguity and distinctiveness": study.fit,
        "Log odds and distinctiveness": study.log_odds_fit,
        "Number of content words": study.length_fit,
    }
    if study.fit:
        rows = (
            {"From": name, "R²": figure(fit.r_squared, 3), "Held-out R²": figure(fit.held_out_r_squared, 3)}
            | {"F": Shown(fit.f, f"F{fit.df} = {fit.f:.2f}"), "p by group": _p(fit.p)}
            for name, fit in fits.items()
            if fit
        )
        groups = f"Each of {study.fit.groups:,} homophone groups is held out in turn"
        yield Listing("fits", rows, f"Predicting funniness. {groups}")
    tests = {
        "Ambiguity, puns against the rest": study.ambiguity_t,
        "Distinctiveness, puns against the rest": study.distinctiveness_t,
        "Ambiguity with funniness, within puns": study.ambiguity_r,
        "Distinctiveness with funniness, within puns": study.distinctiveness_r,
        "Funniness, most distinctive quartile against other puns": study.top_quartile_t,
    }
    if made := [
        {"Comparison": name, "Statistic": _statistic(t), "p by group": _p(t.p)}
        for name, t in tests.items()
        if t
    ]:
        yield Listing("tests", made, "Welch's t and Pearson's r")


def _statistic(test: Welch | Correlation) -> Shown:
    if isinstance(test, Welch):
        return Shown(test.t, f"t({test.df:.2f}) = {test.t:z.2f}")
    return Shown(test.r, f"r = {test.r:z.2f}")


def _pun(score: PunScore, only: Medium | None) -> Card:
    # Ambiguity spans many powers of ten.
    ambiguity = format(score.ambiguity, ".1e" if 0 < score.ambiguity < 0.01 else ".2f")
    graded = "" if score.funniness is None else f", funniness {figure(score.funniness)}"
    figures = f"ambiguity {ambiguity}, distinctiveness {figure(score.distinctiveness)}{graded}"
    said = [Line(one_line(score.row.text, 200))]
    for meaning, words in zip(score.meanings, score.support, strict=True):
        listed = ", ".join(words[:_MOST_WORDS]) + ", …" * (len(words) > _MOST_WORDS)
        said.append(Line(one_line(listed, 200) or "no word", "aside", lead=f"for {meaning}:"))
    return Card(f"{one_line(score.row.name, 200)}: {figures}", said, only=only)


def laughter(result: LaughterTime, every_row: bool = False) -> Blocks:
    """Say the formula's seconds, the working of the first gags or of `every_row`, and how it could vary."""
    most, gags = None if every_row else _GAGS_SHOWN, counted(len(result.gags), "gag")
    yield Line(f"Theoretical laughter time, Σ y·G: {result.seconds:,.2f} s over {gags}", "strong")
    labels = f" Labels: {result.labelled_by}." if result.labelled_by else ""
    yield Line(f"Scorer: {result.scorer}.{labels}")
    yield Line(f"Not from the book: {' '.join(result.assumptions)}", "caution")
    yield Line("This is the formula's best case, k = 1. It is not a measurement of laughter.")
    yield from lines(result.notes, "aside")
    if result.without_mechanism:
        yield Line(f"With no mechanism, and so no time: {counted(result.without_mechanism, 'gag')}.", "aside")
    yield Group("The working", map(_working, result.gags[:most]))
    yield from and_more(result.gags, most, "--all, --out and --json give")
    times = "seconds least_seconds most_seconds" + " laughter_seconds k" * bool(result.measured)
    yield records("gags", result.gags, f"part row id text g g_from y y_from {times}")
    units = (
        {"Unit": unit.name, "Gags": unit.gags, "Seconds": _seconds(unit.seconds)}
        | {"At lowest G": _seconds(unit.least_seconds), "At highest G": _seconds(unit.most_seconds)}
        for unit in result.units
    )
    yield Listing("units", units, "By unit", most=most)
    yield from and_more(result.units, most, "--all and --json give")
    if result.measured:
        yield from timed_gags(result.measured, most)
    if result.variations:
        yield from _variations(result)


def _working(gag: GagTime) -> Card:
    labels = f"  [{' + '.join(held)}]" if (held := gag.mechanisms + gag.bonuses) else ""
    said = [Line(f"y {gag.y:g} ({gag.y_from}) × G {gag.g:g} s ({gag.g_from}) = {gag.seconds:g} s")]
    if gag.laughter_seconds is not None:
        said.append(Line(f"measured {gag.laughter_seconds:g} s, so k = {figure(gag.k)}"))
    return Card(f"{one_line(f'{gag.part}#{gag.id}', 200)}  {one_line(gag.text, 40)}".rstrip() + labels, said)


def _seconds(seconds: float) -> Shown:
    return Shown(seconds, f"{seconds:,.2f}")


def _variations(result: LaughterTime) -> Blocks:
    def change(seconds: float) -> Shown:
        share = seconds / result.seconds - 1 if result.seconds else None
        return Shown(share, "n/a" if share is None else f"{share:+z.0%}")

    rows = (
        {"Varies": each.varies, "Setting": each.setting, "Seconds": _seconds(each.seconds)}
        | {"Change": change(each.seconds), "Ranks alike (ρ)": figure(each.rankings)}
        for each in result.variations
    )
    yield Listing("variations", rows, "If the placeholders were different", left=2)
    if result.least_rankings is not None:
        yield Line(
            f"Over {DRAWS} draws of each mechanism's G on its own, the gags' ranks are never less alike "
            f"than ρ = {figure(result.least_rankings)}."
        )
    yield Line(RANGES, "aside")
