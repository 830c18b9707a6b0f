"""The panels of the class screen: the steps, one step's results, and the learners."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tui_nn.app.panels.lists import (
    window,
)
from tui_nn.app.panels.parts import draw_heading
from tui_nn.draw.canvas import Canvas, Pen, Span, shorten, wrap
from tui_nn.draw.theme import Theme
from tui_nn.features.classroom.results import Cohort, effort
from tui_nn.features.lessons.challenge import cost, spelt
from tui_nn.features.lessons.record import MET, NOT_RECORDED, SKIPPED, Mark, StepOutline

LEARNER_COLUMNS = 20  # for each learner's mark, name and step
STEP_COLUMNS = 4  # in the grid
FEWEST_IN_A_COLUMN = 12  # learners, before the grid begins another beside it
ROOMY = 55  # columns, from which a score has both its name and its tries beside it
LETTERS = "abcde"  # for the commonest numbers that were typed, each of which gets a bar


class Bar(NamedTuple):
    """One outcome of a step, and how many learners had it."""

    sign: Span
    words: str
    learners: int
    pen: Pen


def draw_steps(
    canvas: Canvas, group: Cohort, chosen: int, theme: Theme, pick: Callable[[int], object]
) -> None:
    """Count those at work at each step, then in grey those who left there, then the finishers."""
    steps, working, left = group.outline.steps, group.places("working"), group.places("left")
    ends = [
        (("✓", theme.good), "finished", group.places("finished").total()),
        (("–", theme.accent), "skipped some", group.places("skipped some").total()),
    ]
    most = max(*(working + left).values(), *(learners for _, _, learners in ends))
    key = [("at work", theme.class_pen(0))]
    if left:
        key.append((" + left", theme.muted))
    canvas = draw_heading(canvas, "Steps", theme, key)
    shown, bar_left = window(len(steps), chosen, canvas.height - len(ends)), canvas.width - 12
    for y, index in enumerate(shown):
        step = steps[index]
        sign = _sign_of_step(step, theme)
        room = bar_left if working[index] or left[index] else canvas.width
        title = shorten(step.title or step.question or f"Step {index + 1}", room - 6)
        pen = theme.text if sign != " " else theme.muted
        if index == chosen:
            pen = theme.selected
            canvas.part(0, y, bar_left - 1, 1).fill(pen)
        canvas.text(0, y, f"{index + 1:>2} {sign} {title}", pen)
        canvas.part(0, y, height=1).on_click(partial(pick, index))
        row = canvas.part(bar_left, y)
        _draw_count(row, working[index], left[index], most, theme.class_pen(0), theme)
    for y, (sign_of_end, words, learners) in enumerate(ends, len(shown)):
        canvas.spans(3, y, [sign_of_end, (f" {words}", theme.text)])
        _draw_count(canvas.part(bar_left, y), learners, 0, most, sign_of_end[1], theme)
    if len(shown) < len(steps):
        hidden = sum(n for at, n in (working + left).items() if at not in shown)
        canvas.text(14, len(shown), f"+{hidden} ↑↓" if hidden else "↑↓", theme.muted)


def _sign_of_step(step: StepOutline, theme: Theme) -> str:
    if step.answers:
        return "?"
    if step.score:
        return "!" if theme.ascii_only else "★"
    return "◆" if step.has_goal else " "


def _draw_count(row: Canvas, here: int, left: int, most: int, pen: Pen, theme: Theme) -> None:
    row.spans(0, 0, [(_bar(here / most, 6, theme), pen), (_bar(left / most, 6, theme), theme.dots)])
    gone = f"+{left}" if left else ""
    row.text_before(row.width, 0, gone, theme.muted)
    row.text_before(row.width - len(gone), 0, str(here or ""), theme.text)


def draw_scores(canvas: Canvas, group: Cohort, index: int, has_names: bool, theme: Theme) -> None:
    """List a challenge's best scores. Equal scores share a rank."""
    step, ranking, marks = group.outline.steps[index], group.ranking(index), group.marks(index)
    assert step.score is not None
    remark = [(f"{len(ranking)} of {len(marks)} solved it", theme.muted)]
    canvas = draw_heading(canvas, "Best scores", theme, remark)
    canvas.text(0, 0, shorten(step.title or f"Step {index + 1}", canvas.width), theme.strong)
    trying = sum(mark.score is None and bool(effort(mark)) for mark in marks)
    par = f"par {spelt(step.score, step.par)}"
    canvas.text(0, 1, f"{par}, {trying} more tried" if trying else par, theme.muted)
    if not ranking:
        canvas.text(0, 3, "No one has solved it yet.", theme.muted)
    scores = [mark.score or 0 for _, mark in ranking]
    room = canvas.height - 3
    shown = ranking if len(ranking) <= room else ranking[: room - 1]  # a row counts the rest
    for y, ((name, mark), score) in enumerate(zip(shown, scores, strict=False), 3):
        pen = theme.good if cost(step.score, score) <= cost(step.score, step.par) else theme.text
        canvas.text_before(3, y, f"{scores.index(score) + 1}.", theme.muted)
        x = canvas.text(4, y, f"{spelt(step.score, score):<{len(step.score) + 4}} ", pen)
        if has_names:
            x = canvas.text(x, y, f"{shorten(name, canvas.width - x - 2)}  ", theme.strong)
        words = ", ".join(effort(mark))
        if len(words) <= canvas.width - x and (canvas.width >= ROOMY or not has_names):
            canvas.text_before(canvas.width, y, words, theme.muted)
    if len(shown) < len(ranking):
        canvas.text(4, 3 + len(shown), f"and {len(ranking) - len(shown)} more", theme.muted)


def _answer_bars(step: StepOutline, marks: list[Mark], reveals: bool, theme: Theme) -> list[Bar]:
    """Choices are in the learners' order. Nothing tells the right one until it is revealed."""

    def bar(answer: int, words: str, learners: int, letter: str = "·") -> Bar:
        sign = _sign(answer, letter, step, reveals, theme)
        return Bar(sign, words, learners, _pen(answer, step, reveals, theme))

    answers = Counter(mark.answer for mark in marks)
    if step.kind == "choice" or (step.kind == "spot" and reveals):
        numbers = step.order if step.kind == "choice" else range(1, len(step.answers) + 1)
        return [bar(number, step.answers[number - 1], answers[number]) for number in numbers]
    if step.kind == "spot":
        return [bar(0, "Placed the cursor", sum(mark.is_answered for mark in marks))]
    typed = _typed(marks)
    bars = [
        bar(answer, f"{value:,.10g}", typed[value, answer], letter)
        for (value, answer), letter in _letters(marks).items()
    ]
    others = typed.total() - sum(each.learners for each in bars)
    return [*bars, bar(0, "Other numbers", others)] if others else bars


def _typed(marks: list[Mark]) -> Counter[tuple[float, int]]:
    """Count each number that was typed, with what it came to."""
    return Counter((m.given[0], m.answer) for m in marks if m.given and isinstance(m.answer, int))


def _letters(marks: list[Mark]) -> dict[tuple[float, int], str]:
    commonest = sorted(reply for reply, _ in _typed(marks).most_common(len(LETTERS)))
    return dict(zip(commonest, LETTERS, strict=False))


def draw_results(canvas: Canvas, group: Cohort, index: int, reveals: bool, theme: Theme) -> None:
    step, marks = group.outline.steps[index], group.marks(index)
    answers, goals = Counter(m.answer for m in marks), Counter(m.goal for m in marks)
    notes: list[str] = []
    if step.answers:
        answered = sum(isinstance(mark.answer, int) for mark in marks)
        remark, question = f"{answered} of {len(marks)} answered", step.question
        bars = _answer_bars(step, marks, reveals, theme)
        if step.kind == "number" and reveals:
            notes.append(f"answer {step.answers[0]}, {answers[1]} right")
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
    legend = "name, step now"
    if step.answers or step.has_goal:
        legend = f"{'answer' if step.answers else 'goal'} at step {index + 1}, {legend}"
        if pages == 1:
            legend += "; – skipped"
    remark = [(legend, theme.muted)]
    if pages > 1:
        remark += [("  y", theme.accent), (f" more ({page + 1}/{pages})", theme.muted)]
    canvas = draw_heading(canvas, "Learners", theme, remark)
    letters = _letters(group.marks(index)) if step.kind == "number" else {}
    for at, paper in enumerate(group.papers[page * each_page :][:each_page]):
        record, left = paper.record, at // rows * LEARNER_COLUMNS
        if left:
            canvas.text(left - 2, at % rows, "│", theme.faint)
        cell = canvas.part(left, at % rows, LEARNER_COLUMNS - 3, 1)
        cell.text(0, 0, *_learner_sign(record.marks[index], letters, step, reveals, theme))
        words = {"finished": "end", "skipped some": f"skip {record.skips}", "left": "left"}
        place = f" {words.get(paper.state, record.place + 1)}"
        name = shorten(record.name, cell.width - 2 - len(place))
        cell.spans(
            2,
            0,
            [(name, theme.muted if paper.state == "left" else theme.text), (place, theme.muted)],
        )


class Shown(NamedTuple):
    """What the teacher has chosen to show."""

    step: int
    names: bool
    answer: bool  # of that step
    page: int


def draw_grid(canvas: Canvas, group: Cohort, shown: Shown, theme: Theme) -> None:
    """Give each learner a row, and each step a column. Without names, the furthest come first."""
    steps, papers = group.outline.steps, group.papers
    if not shown.names:
        papers = sorted(papers, key=lambda paper: (not paper.record.finished, -paper.record.place))
    name_width = LEARNER_COLUMNS if shown.names else len("learner 100 ")
    width, rows = name_width + STEP_COLUMNS * len(steps) + 4, canvas.height - 2
    across = max((canvas.width + 4) // width, 1)
    rows = min(rows, max(-(-len(papers) // across), FEWEST_IN_A_COLUMN))
    pages = -(-len(papers) // (rows * across))
    page = shown.page % pages
    legend = "▶ at work  ‖ left  ✓ done  ● answered, or the answer's sign  – skipped"
    more = f"  y more ({page + 1}/{pages})" if pages > 1 else ""
    canvas = draw_heading(canvas, "Learners by step", theme, [(legend + more, theme.muted)])
    letters = _letters(group.marks(shown.step))
    for at, paper in enumerate(papers[page * rows * across :][: rows * across]):
        block, y, record = canvas.part(at // rows * width), at % rows + 1, paper.record
        name = record.name if shown.names else f"learner {page * rows * across + at + 1}"
        block.text(0, y, shorten(name, name_width - 1), theme.text if shown.names else theme.muted)
        for index, (step, mark) in enumerate(zip(steps, record.marks, strict=True)):
            x, is_chosen = name_width + STEP_COLUMNS * index + 2, index == shown.step
            block.text_before(
                x + 1, 0, str(index + 1), theme.selected if is_chosen else theme.muted
            )
            sign = _learner_sign(mark, letters, step, shown.answer, theme)
            if mark.is_answered and not is_chosen:  # or the grid would give other answers away
                sign = "●", theme.class_pen(0)
            elif sign[0] == " ":
                sign = (
                    ("✓", theme.muted)
                    if index < record.place or record.finished
                    else ("·", theme.faint)
                )
            if index == record.place and not record.finished:
                here = ("▶", theme.accent) if paper.state == "working" else ("‖", theme.muted)
                block.text(x - 1, y, *here)
            block.text(x, y, *sign)


def _learner_sign(
    mark: Mark,
    letters: dict[tuple[float, int], str],
    step: StepOutline,
    reveals: bool,
    theme: Theme,
) -> Span:
    if isinstance(mark.answer, int):
        letter = letters.get((mark.given[0], mark.answer), "·") if mark.given else "·"
        return _sign(mark.answer, letter, step, reveals, theme)
    outcome = mark.answer if step.answers else mark.goal
    if outcome == MET:
        return "✓", theme.good
    return {SKIPPED: "–", NOT_RECORDED: "?"}.get(outcome or "", " "), theme.muted


def _sign(answer: int, letter: str, step: StepOutline, reveals: bool, theme: Theme) -> Span:
    if reveals and answer in step.right:
        return "✓", theme.good
    is_numbered = step.kind == "choice"
    sign = str(step.order.index(answer) + 1) if is_numbered else letter
    return sign, theme.muted if reveals else theme.accent


def _pen(answer: int, step: StepOutline, reveals: bool, theme: Theme) -> Pen:
    if not reveals:
        return theme.class_pen(0)
    return theme.good if answer in step.right else theme.muted


def _bar(share: float, width: int, theme: Theme) -> str:
    """Even one learner among many gets a cell."""
    cells = max(round(share * width), 1) if share else 0
    return ("#" if theme.ascii_only else "▆") * cells
