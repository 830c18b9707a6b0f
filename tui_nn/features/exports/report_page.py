"""A run's report as one page of HTML, to hand in. It has no script, and asks for nothing else."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import replace
from html import escape
from itertools import pairwise
from pathlib import Path

from tui_nn import checksums
from tui_nn.evaluation.importance import ColumnEffect, Importance
from tui_nn.evaluation.scores import Scores
from tui_nn.features.exports.pictures import (
    curve_svg,
    effect_svgs,
    sampled_plane_svg,
    scatter_svg,
    trade_svgs,
)
from tui_nn.nn.readouts import EVEN_ODDS
from tui_nn.runs.changed_code import changed_plug_ins
from tui_nn.runs.own_work import OwnWork
from tui_nn.runs.run import Run
from tui_nn.settings.sources import PRESETS, Source
from tui_nn.tables.options import Account
from tui_nn.text import listing, plain
from tui_nn.views.report import tables
from tui_nn.views.report.report import Report
from tui_nn.views.report.sentences import on_sides
from tui_nn.views.report.tables import TextTable

_PAGE = """\
<!DOCTYPE html>
<!-- {checksum} -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<h1>{title}</h1>
<p class="note">{description}</p>
{sections}
</body>
</html>
"""
_STYLE = """\
:root { color-scheme: light; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 54em;
  margin: 2.5em auto; padding: 0 1.2em; overflow-wrap: anywhere }
h1 { font-size: 1.7em; line-height: 1.2; margin: 0 }
h2 { font-size: 1.1em; margin: 0 0 .6em; padding-bottom: .2em; border-bottom: 1px solid #ddd }
p { margin: .4em 0 }
section { margin-top: 2em; break-inside: avoid; overflow-x: auto }
.note { color: #666; font-size: .9em }
.row { display: flex; flex-wrap: wrap; gap: 0 2.5em }
.row > * { flex: 1 1 19em }
.cards { display: flex; flex-wrap: wrap; gap: 1em; margin: 1em 0 }
.cards div { flex: 1 1 9em; padding: .7em 1em; border-radius: 6px; background: #f4f5f7 }
.cards b { display: block; font-size: 2em; line-height: 1.2 }
.cards div:first-child b { color: #b0008f }
.warning { color: #b3261e; font-weight: 600 }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .25em .6em; text-align: right; border-bottom: 1px solid #eee;
  overflow-wrap: normal }
td { white-space: nowrap }
th { color: #666; font-weight: 500 }
.word { text-align: left; white-space: normal }
.crowded { font-size: .75em }
.crowded th, .crowded td { padding: .2em .3em }
.bar { width: 45% }
.bar div { height: .8em; border-radius: 2px; background: #3a76c4 }
.spark { width: 120px }
svg { display: block; width: 100%; height: auto }
pre { padding: .8em 1em; border-radius: 6px; background: #f4f5f7; white-space: pre-wrap }
@media (min-width: 40em) { .row > section { min-width: min-content } }
@media print { body { margin: 0 auto; font-size: 10pt } }
"""
FEW_CLASSES = 3  # whose matrix fits beside the scores
MANY_CLASSES = 10


def report_html(source: Source, run: Run) -> str:
    report = Report.of(source, run)
    judged, scores = report.judged, _table(tables.scores_table(report))
    if run.data.is_regression:
        title = f"Predicted against true, for the {judged.name} rows"
        closer = _section(title, _inline(scatter_svg(judged)))
    else:
        closer = _confusion(judged)
    plane, remark = sampled_plane_svg(run.model)
    marks = "Test points are hollow" + (", and mistakes are ringed." if run.data.classes else ".")
    curves = "".join(f"<div>{_inline(curve_svg(run, kind))}</div>" for kind in (False, True))
    plane = _section("The plane", _inline(plane), f"{marks} {remark}")
    shows_whole_rows = run.data.inputs.row_is_place  # a plane that only sums them up comes last
    sections = [
        _verdict(report),
        _row(scores, closer) if len(run.data.classes) <= FEW_CLASSES else scores + closer,
        _trade(judged),
        plane if shows_whole_rows else "",
        _section("Learning", _row(curves), report.note_on_loss or _on_threshold(run)),
        _importance(report.importance) if report.importance else "",
        _effects(report.effects) if report.effects else "",
        _table(tables.worst_table(judged)),
        _reading(report, source.account),
        _repeating(source, run),
        "" if shows_whole_rows else plane,
    ]
    return _PAGE.format(
        checksum=checksums.BLANK,
        title=_text(f"Predicting {run.data.label} in {run.data.name}"),
        style=_STYLE,
        description=_text(f"{run.description}. Trained with tui-nn."),
        sections="\n".join(sections),
    )


def _text(text: str) -> str:
    return escape(plain(text))


def _inline(picture: str) -> str:
    """Within a page, a picture needs no namespace, nor a checksum of its own."""
    return re.sub(rf' xmlns="[^"]*"|<!-- {checksums.BLANK} -->', "", picture, count=2)


def _section(title: str, body: str, note: str = "") -> str:
    after = f'<p class="note">{_text(note.strip())}</p>' if note else ""
    return f"<section>\n<h2>{_text(title)}</h2>\n{body}\n{after}</section>"


def _row(*parts: str) -> str:
    return f'<div class="row">{"".join(parts)}</div>'


def _on_threshold(run: Run) -> str:
    if run.model.threshold == EVEN_ODDS:
        return ""
    return "Each epoch's accuracy is at the threshold that was in force then."


def _verdict(report: Report) -> str:
    data, verdict, cards = report.data, report.verdict, []
    if verdict is not None and verdict.score is not None:
        metric, interval = verdict.metric, ""
        if verdict.interval is not None:
            interval = f"95% interval {' to '.join(map(metric.text, verdict.interval))}"
        linear = "logistic regression" if data.classes else "ridge regression"
        figures = [
            (f"Test {metric.title}", verdict.score, interval),
            ("Guessing", verdict.guessing, "one answer for every row"),
            ("A linear model", report.linear, linear),
        ]
        if report.random_score is not None:
            figures.append(("A random split", report.random_score, "what it would have claimed"))
        cards = [
            f'<div>{name}<b>{metric.text(score)}</b><span class="note">{note}</span></div>'
            for name, score, note in figures
        ]
    shown = "".join(cards)
    words = "\n".join(
        f"<p{' class=warning' if is_warning else ''}>{_text(sentence)}</p>"
        for sentence, is_warning in report.sentences
    )
    return _section("Verdict", f'<div class="cards">{shown}</div>\n{words}' if cards else words)


def _table(
    table: TextTable,
    styles: dict[tuple[int, int], str] | None = None,
    ends: Iterable[str] = (),
    opening: str = "",
) -> str:
    """`styles` are for cells, by row and column. `ends` are one more cell of HTML for each row."""

    def cell(tag: str, row: int, column: int, text: str) -> str:
        kind = ' class="word"' if column < table.word_columns else ""
        style = f' style="{styles[row, column]}"' if styles and (row, column) in styles else ""
        return f"<{tag}{kind}{style}>{_text(text)}</{tag}>"

    lines = ["".join(cell("th", -1, *pair) for pair in enumerate(table.headings))]
    ends = iter(ends)
    for at, row in enumerate(table.rows):
        lines.append("".join(cell("td", at, *pair) for pair in enumerate(row)) + next(ends, ""))
    kind = ' class="crowded"' if len(table.headings) > MANY_CLASSES + 3 else ""
    body = "".join(f"<tr>{line}</tr>\n" for line in lines)
    return _section(table.title, f"{opening}<table{kind}>\n{body}</table>", table.note)


def _confusion(scores: Scores) -> str:
    """Each count is tinted by its share of its row: green if it is right, and red if not."""
    styles = {}
    for true, counts in enumerate(scores.confusion.tolist()):
        for predicted, count in enumerate(counts):
            if count:
                colour = "46,160,90" if predicted == true else "220,60,50"
                strength = 0.08 + 0.35 * count / sum(counts)
                styles[true, predicted + 1] = f"background:rgba({colour},{strength:.2f})"
    return _table(tables.confusion_table(scores), styles)


def _importance(importance: Importance) -> str:
    bars = [f'<td class="bar"><div style="width:{x:.1%}"></div></td>' for x in importance.shares]
    return _table(tables.importance_table(importance), ends=bars)


def _trade(scores: Scores) -> str:
    pictures = trade_svgs(scores) if scores.data.classes else []
    note = "Recall is the share of a class that is found. False alarms are the share of the other "
    note += "rows that are taken for it. Precision is the share of its predictions that are right."
    if len(scores.data.classes) == 2:
        note += " The ring marks the threshold in use."
    body = _row(*(f"<div>{_inline(picture)}</div>" for picture in pictures))
    return _section(f"Every threshold, on the {scores.name} rows", body, note) if pictures else ""


def _effects(effects: list[ColumnEffect]) -> str:
    lines = [f'<td class="spark">{_inline(picture)}</td>' for picture in effect_svgs(effects)]
    return _table(tables.effects_table(effects), ends=lines)


def _reading(report: Report, account: Account | None) -> str:
    title = "How the table was read and split"
    split = on_sides(report.judged, report.split_json()["column"])
    if account is None:
        return _section("How the rows were split", f"<p>{_text(split)}</p>")
    headings, rows = ["column", "type", "role", "gaps", "why"], list(map(list, account.columns))
    reading = " ".join([account.lines, *(f"{remark}." for remark in account.remarks)])
    words = f"<p>{_text(reading)}</p><p>{_text(split)}</p>"
    return _table(TextTable(title, headings, rows, word_columns=len(headings)), opening=words)


def _repeating(source: Source, run: Run) -> str:
    body = f"<pre>{_text(_repeating_command(source, run))}</pre>"
    if reasons := shortfalls(source, run):
        doubt = f"This command will not repeat the run exactly: {listing(reasons, 'and')}."
        advice = "To hand in the run itself, save it too."
        return _section("The command", f"{body}\n<p class=warning>{_text(doubt)}</p>", advice)
    where = "" if source.points is None else " Run it in the folder that holds the data."
    return _section("The command", body, f"This repeats the run.{where}")


def _repeating_command(source: Source, run: Run) -> str:
    """Train as far as the run has come. Files go by name alone, so no folder is given away."""
    _, data, *flags = shlex.split(source.command_line(replace(run.settings, epochs=run.epoch)))
    if source.points is not None:
        data = Path(data).name
        data = f"./{data}" if data.lower() in PRESETS or data.startswith("-") else data
    flags = [
        Path(word).name if before in ("--plugin", "--init") else word
        for before, word in pairwise(["", *flags])
    ]
    return shlex.join(["tui-nn", "train", data, *flags])


def shortfalls(source: Source, run: Run) -> list[str]:
    """List the reasons why that command may end elsewhere than the run did."""
    now = run.state.position
    changes, reasons = [change for change in run.changes if change.position <= now], []
    if work := OwnWork.of(source, changes):
        reasons.append(f"it leaves out the {work}")
    if len(changes) > 1:
        reasons.append(
            f"the run was changed on the way, first at epoch {changes[1].position.epoch}"
        )
    if now.offset:
        reasons.append("the run stopped part of the way through an epoch")
    if source.points is not None and not source.file_is_unchanged:
        reasons.append("no file holds the rows as they were read")
    if changed := changed_plug_ins(run):
        reasons.append(f"the code of the {listing(changed, 'and')} has changed")
    return reasons
