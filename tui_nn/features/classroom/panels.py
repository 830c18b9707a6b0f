"""The three panels of the class screen: the steps, one step's results, and the learners."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tui_nn.app.panels.parts import draw_heading, window
from tui_nn.draw.canvas import Canvas, Pen, Span, shorten, wrap
from tui_nn.draw.theme import Theme
from tui_nn.features.classroom.results import Cohort
from tui_nn.features.lessons.record import MET, NOT_RECORDED, SKIPPED, Mark, StepOutline

LEARNER_COLUMNS = 20  # for each learner's mark, name and step


class Bar(NamedTuple):
    """One outcome of a step, and how many learners had it."""

    sign: Span
    words: str
    learners: int
    pen: Pen


def draw_steps(
    canvas: Canvas, group: Cohort, chosen: int, theme: Theme, pick: Callable[[int], object]
) -> None:
    steps, places = group.outline.steps, group.places
    canvas = draw_heading(canvas, "Steps", theme, [("learners there", theme.muted)])
    shown, bar_left = window(len(steps), chosen, canvas.height - 1), canvas.width - 11
    for y, index in enumerate([*shown, len(steps)]):
        if index == len(steps):
            canvas.spans(3, y, [("✓ ", theme.good), ("finished", theme.text)])
        else:
            step = steps[index]
            sign = "?" if step.answers else "◆" if step.has_goal else " "
            title = shorten(step.title or step.question or f"Step {index + 1}", bar_left - 6)
            pen = theme.text if sign != " " else theme.muted
            if index == chosen:
                pen = theme.selected
                canvas.part(0, y, bar_left - 1, 1).fill(pen)
            canvas.text(0, y, f"{index + 1:>2} {sign} {title}", pen)
            canvas.part(0, y, height=1).on_click(partial(pick, index))
        if places[index]:
            pen = theme.good if index == len(steps) else theme.class_pen(0)
            canvas.text(bar_left, y, _bar(places[index] / max(places.values()), 8, theme), pen)
            canvas.text_before(canvas.width, y, str(places[index]), theme.text)
    if len(shown) < len(steps):
        hidden = sum(n for at, n in places.items() if at not in shown and at < len(steps))
        canvas.text(14, len(shown), f"+{hidden} ↑↓" if hidden else "↑↓", theme.muted)


def draw_results(canvas: Canvas, group: Cohort, index: int, reveals: bool, theme: Theme) -> None:
    step, marks = group.outline.steps[index], group.marks(index)
    answers, goals = Counter(m.answer for m in marks), Counter(m.goal for m in marks)
    notes: list[str] = []
    if step.answers:
        answered = sum(isinstance(mark.answer, int) for mark in marks)
        remark, question = f"{answered} of {len(marks)} answered", step.question
        bars = [
            Bar(_sign(n, step, reveals, theme), words, answers[n], _pen(n, step, reveals, theme))
            for n, words in enumerate(step.answers, 1)
        ]
        notes += [f"{answers[how]} {how}" for how in (SKIPPED, NOT_RECORDED) if answers[how]]
        notes += [f"{goals[MET]} met the goal"] if step.has_goal else []
    elif step.has_goal:
        remark, question = f"{goals[MET]} of {len(marks)} met it", "This step has a goal."
        bars = [
            Bar(("✓", theme.good), "Met it", goals[MET], theme.good),
            Bar(("–", theme.muted), "Skipped it", goals[SKIPPED], theme.muted),
        ]
        notes += [f"{goals[NOT_RECORDED]} {NOT_RECORDED}"] if goals[NOT_RECORDED] else []
    else:
        remark, question, bars = "", "This step has no question and no goal.", []
    heading = f"Step {index + 1}"
    canvas = draw_heading(canvas, heading, theme, [(remark, theme.muted)] if remark else [])
    lines = wrap(theme.spell(question), canvas.width)
    lead_in = wrap(theme.spell(step.lead_in), canvas.width)
    wanted = len(lines) + sum(len(wrap(bar.words, canvas.width - 2)) + 2 for bar in bars) + 2
    if step.lead_in and len(lead_in) + wanted <= canvas.height:
        canvas = canvas.part(0, canvas.paragraph(0, theme.spell(step.lead_in), theme.muted))
    room = canvas.height - 1 if notes else canvas.height
    kept = min(len(lines), max(room - len(bars), 1))
    for y, line in enumerate(lines[:kept]):
        is_cut = y == kept - 1 and kept < len(lines)
        words = shorten(" ".join(lines[y:]), canvas.width) if is_cut else line
        canvas.text(0, y, words, theme.strong if step.answers else theme.muted)
    end = kept + _draw_bars(canvas.part(0, kept, height=room - kept), bars, len(marks), theme)
    if notes:
        canvas.text(2, min(end + 1, room), ", ".join(notes), theme.muted)


def _draw_bars(canvas: Canvas, bars: list[Bar], total: int, theme: Theme) -> int:
    """Put each bar under its words, or beside them if rows are short. Return the rows used."""
    texts = [wrap(theme.spell(bar.words), canvas.width - 2) for bar in bars]
    spare = canvas.height - sum(len(lines) + 1 for lines in texts)
    gap, y = 1 if spare > len(bars) else 0, 0
    for bar, lines in zip(bars, texts, strict=True):
        y += gap
        canvas.text(0, y, *bar.sign)
        left = 2
        if spare < 0:
            left = canvas.width - 14
            canvas.text(2, y, shorten(theme.spell(bar.words), left - 3), theme.text)
        else:
            for line in lines:
                canvas.text(2, y, line, theme.text)
                y += 1
        width = canvas.width - left - 4
        canvas.text(left, y, "·" * width, theme.faint)
        canvas.text(left, y, _bar(bar.learners / total, width, theme), bar.pen)
        canvas.text_before(canvas.width, y, str(bar.learners), theme.strong)
        y += 1
    return y


def draw_learners(
    canvas: Canvas, group: Cohort, index: int, reveals: bool, page: int, theme: Theme
) -> None:
    step, rows = group.outline.steps[index], canvas.height - 1
    each_page = rows * ((canvas.width + 2) // LEARNER_COLUMNS)
    pages = -(-len(group.papers) // each_page)
    page %= pages
    asked = "answer" if step.answers else "goal" if step.has_goal else ""
    legend = f"{asked} at step {index + 1}, name, step now" if asked else "name, step now"
    remark = [(f"{legend}; – skipped" if asked and pages == 1 else legend, theme.muted)]
    if pages > 1:
        remark += [("  y", theme.accent), (f" more ({page + 1}/{pages})", theme.muted)]
    canvas = draw_heading(canvas, "Learners", theme, remark)
    for at, (record, _) in enumerate(group.papers[page * each_page :][:each_page]):
        left = at // rows * LEARNER_COLUMNS
        if left:
            canvas.text(left - 2, at % rows, "│", theme.faint)
        cell = canvas.part(left, at % rows, LEARNER_COLUMNS - 3, 1)
        cell.text(0, 0, *_learner_sign(record.marks[index], step, reveals, theme))
        place = " end" if record.finished else f" {record.place + 1}"
        name = shorten(record.name, cell.width - 2 - len(place))
        cell.spans(2, 0, [(name, theme.text), (place, theme.muted)])


def _learner_sign(mark: Mark, step: StepOutline, reveals: bool, theme: Theme) -> Span:
    if isinstance(mark.answer, int):
        return _sign(mark.answer, step, reveals, theme)
    outcome = mark.answer if step.answers else mark.goal
    if outcome == MET:
        return "✓", theme.good
    return {SKIPPED: "–", NOT_RECORDED: "?"}.get(outcome or "", " "), theme.muted


def _sign(answer: int, step: StepOutline, reveals: bool, theme: Theme) -> Span:
    if reveals and answer in step.right:
        return "✓", theme.good
    return str(answer), theme.muted if reveals else theme.accent


def _pen(answer: int, step: StepOutline, reveals: bool, theme: Theme) -> Pen:
    if not reveals:
        return theme.class_pen(0)
    return theme.good if answer in step.right else theme.muted


def _bar(share: float, width: int, theme: Theme) -> str:
    """Even one learner among many gets a cell."""
    cells = max(round(share * width), 1) if share else 0
    return ("#" if theme.ascii_only else "▆") * cells
