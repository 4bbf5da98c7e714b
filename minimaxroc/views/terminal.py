"""The report for a terminal. Colour only adds emphasis, so it reads as well without any."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from minimaxroc.feedback import printable
from minimaxroc.options.threshold import RATES
from minimaxroc.views import evidence, risk, sharing, verdicts, wording
from minimaxroc.views.findings import Curve, Entry, Findings, Row, Sharing
from minimaxroc.views.numerals import (
    amount,
    decimal,
    label,
    labels,
    p_value,
    percent,
    short_percent,
    significant,
)
from minimaxroc.views.sketch import WIDTH, sketch

NARROWEST, PLAIN_WIDTH, WIDEST = 50, 80, 100
MOST_ROWS = 12


def summary(findings: Findings, *, styled: bool) -> bytes:
    return _printed(lambda width: _parts(findings, width), styled)


def evidence_summary(
    sections: list[evidence.Section], remarks: list[str], *, styled: bool
) -> bytes:
    parts: list[RenderableType] = []
    for section in sections:
        parts += [Text(label(section.graded.name), "bold"), Text(section.coverage)]
        parts.append(_table(section.cells, *evidence.HEADINGS, text_columns=2))
        parts += [Text("\n".join(section.notes))] if section.notes else []
    parts.append(Text(printable("\n".join([*remarks, evidence.CAUTION]))))
    return _printed(lambda width: parts, styled)


def _printed(parts: Callable[[int], Iterable[RenderableType]], styled: bool) -> bytes:
    console = Console(file=io.StringIO(), force_terminal=styled, highlight=False)
    console.width = min(max(console.width, NARROWEST), WIDEST) if styled else PLAIN_WIDTH
    with console.capture() as captured:
        for part in parts(console.width):
            console.print(part)
            console.print()
    lines = captured.get().rstrip().split("\n")
    return "".join(line.rstrip() + "\n" for line in lines).encode()


def _parts(findings: Findings, width: int) -> Iterator[RenderableType]:
    best, curve = findings.ranking[0], findings.curves[0]
    answer = wording.answer(findings)
    if findings.total > 1:
        yield Text(f"{verdicts.standing(findings)}: {label(best.name)}", "dim")
    verdict = verdicts.verdict(findings)
    yield Text(verdict.headline, "bold")
    yield Text(verdict.explanation)
    yield Text.assemble((f"{answer.call} ", "bold"), (answer.rule, "bold cyan"))
    yield Text(f"{answer.performance} {verdicts.share_of_right_calls(findings)}")
    if small_print := f"{answer.reason} {answer.guarantee}".strip():
        yield Text(small_print)
    if findings.sharing:
        yield Text(sharing.verdict(findings.sharing))
        yield _groups(findings.sharing)
    yield from _side_by_side(sketch(curve), _card(best, curve, findings), width)
    if curve.risk:
        yield Text(risk.summary(best.area, curve.risk))
    if len(best.points) > 1:
        yield _rules(best.points)
    if extras := _extras(best.points, findings):
        yield extras
    if findings.total > 1:
        yield Text(wording.selection(findings, drawn=1, rows=MOST_ROWS))
        yield _ranking(findings.ranking[:MOST_ROWS])
    if findings.comparisons:
        yield Text(verdicts.differences(findings))
    if against := [row for row in findings.comparisons if row["score_a"] == best.name]:
        yield _comparisons(against, best.name)
    if findings.model:
        yield Text(printable(wording.validation(findings)))
        aucs = [[auc.name, use, auc.value] for auc, use in verdicts.model_aucs(findings)]
        yield _table(aucs, "Which", "What it is", "AUC", text_columns=2)
        yield _steps(findings.steps)
    remarks = [findings.not_compared, *wording.notes(findings.ranking[:MOST_ROWS], findings.total)]
    remarks += [*verdicts.ranked_last(findings), *verdicts.warnings(findings)]
    if findings.left_out:
        remarks.append(f"Left out: {label(wording.left_out(findings, MOST_ROWS), 5000)}.")
    if any(remarks):
        yield Text(printable("\n".join(filter(None, remarks))))


def _groups(shared: Sharing) -> Table:
    table = Table.grid("", "", "", "", "", padding=(0, 2))
    table.add_row("", "shared cut:", "", "its own cut:", style="dim")
    table.add_row(label(shared.column, 20), *["sensitivity", "specificity"] * 2, style="dim")
    rows = sharing.rows(shared)[:MOST_ROWS]
    for row, name in zip(rows, labels([row["group"] for row in rows], 20)):
        rates = (percent(row[f"{cut}_{rate}"]) for cut in ("shared", "own") for rate in RATES)
        table.add_row(Text(name), *rates)
    return table


def _side_by_side(left: Text, right: Table, width: int) -> Iterator[RenderableType]:
    if width < PLAIN_WIDTH:
        yield from (left, right)
        return
    both = Table.grid(padding=(0, 2))
    both.add_column(width=WIDTH, no_wrap=True)
    both.add_row(left, right)
    yield both


def _card(entry: Entry, curve: Curve, findings: Findings) -> Table:
    point, area = entry.points[0], entry.area
    rates = Table.grid("", "", "", padding=(0, 2))
    if not entry.is_training:
        rates.add_row("", "", f"{short_percent(findings.options.confidence)} interval", style="dim")
    rates.add_row("AUC", decimal(area["auc"]), wording.auc_interval(entry))
    for name in "sensitivity", "specificity", "ppv", "npv":
        title = wording.criterion(name) if len(name) == 3 else name.capitalize()
        rates.add_row(title, percent(point[name]), wording.interval(point, name))
    card = Table.grid(padding=(1, 0))
    card.add_row(rates)
    if point["threshold"] is not None:
        counts = Table(box=None, padding=(0, 0, 0, 2), pad_edge=False, header_style="dim")
        counts.add_column(overflow="fold")
        counts.add_column("called +", justify="right", overflow="fold")
        counts.add_column("called -", justify="right", overflow="fold")
        for name, cells in zip(wording.class_names(findings.classes), (("tp", "fn"), ("fp", "tn"))):
            counts.add_row(Text(name), *(amount(point[cell]) for cell in cells))
        card.add_row(counts)
    card.add_row(Text(wording.predictive_basis(curve, findings), "dim"))
    return card


def _table(rows: Sequence[Sequence[str]], *headings: str, text_columns: int = 1) -> Table:
    """Cells fold rather than lose digits, and are never read as markup."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(
            Text(heading), justify="left" if index < text_columns else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _performance(point: Row) -> list[str]:
    return [wording.rule(point), percent(point["sensitivity"]), percent(point["specificity"])]


def _rules(points: Sequence[Row]) -> Table:
    rows = [[wording.criterion(point["criterion"]), *_performance(point)] for point in points]
    return _table(rows, "Chosen by", "Threshold", "Sensitivity", "Specificity", text_columns=2)


def _extras(points: Sequence[Row], findings: Findings) -> Table | None:
    rows = [
        [wording.criterion(point["criterion"]), measure.name, measure.value]
        for point in points
        for measure in wording.extras(point, findings)
    ]
    return _table(rows, "Chosen by", "Measure", "Value", text_columns=2) if rows else None


def _ranking(entries: Sequence[Entry]) -> Table:
    rows = [
        [
            name,
            decimal(entry.area["auc"]),
            wording.auc_interval(entry),
            *_performance(entry.points[0]),
        ]
        for entry, name in zip(entries, labels([entry.name for entry in entries], 36))
    ]
    return _table(rows, "Score", "AUC", "Interval", "Threshold", "Sens.", "Spec.")


def _comparisons(pairs: Sequence[Row], best: str) -> Table:
    rows = [
        [
            name,
            decimal(pair["difference"]),
            wording.interval(pair, "difference", decimal),
            p_value(pair["p_value"]),
            p_value(pair["q_value"]),
        ]
        for pair, name in zip(pairs, labels([pair["score_b"] for pair in pairs], 36))
    ]
    return _table(rows, f"{label(best, 22)} against", "AUC lead", "Interval", "DeLong p", "q")


def _steps(steps: Sequence[Row]) -> Table:
    rows = [
        [
            str(step["step"]),
            name,
            decimal(step["train_auc"]),
            decimal(step["cv_auc"]),
            percent(step["frequency"]),
            significant(step["coefficient"]),
        ]
        for step, name in zip(steps, labels([step["feature"] for step in steps], 36))
    ]
    headings = "Step", "Feature", "Training", "Held out", "Chosen", "Coefficient"
    return _table(rows, *headings, text_columns=2)
