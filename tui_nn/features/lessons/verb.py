"""`tui-nn lesson`: list the lessons, or take one."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from tui_nn import features, flags
from tui_nn.app.background import Background
from tui_nn.app.board import Board, Notice
from tui_nn.app.context import Context
from tui_nn.app.launch import Launch
from tui_nn.app.session import Pace, Session
from tui_nn.app.state_folder import Preferences, state_folder
from tui_nn.draw.theme import Theme
from tui_nn.errors import UserError, tell
from tui_nn.features.lessons.first_screen import LessonsSign
from tui_nn.features.lessons.hand_in import hand_in
from tui_nn.features.lessons.learner_records import LearnerRecords, parse_name
from tui_nn.features.lessons.lesson import Lesson
from tui_nn.features.lessons.reading import BUILT_IN, built_in_lessons, load_lesson
from tui_nn.flags import GroupedCommand
from tui_nn.runs.jobs import InlineRunner
from tui_nn.text import count, plain

_HAS_NAMES = "If you began under a --name, quit and give it again to go on from there."
_GOT_FURTHER = (
    "This account got further without a --name. If that was you, leave --name out to hand that in."
)


@click.command(cls=GroupedCommand, params=[*flags.APP])
@click.argument("name", required=False)
@click.option("--restart", is_flag=True, help="Begin at the first step, not where you left off")
@click.option("--check", is_flag=True, help="Only check the lesson's file for mistakes")
@click.option("--hand-in", "folder", metavar="FOLDER", help="Share your answers in this folder")
@click.option(
    "--name", "learner", metavar="TEXT", help="Who you are; --hand-in asks if you leave it out"
)
@click.option("--write-only", is_flag=True, help="Hand in what is remembered, with no screen")
def command(
    name: str | None,
    restart: bool,
    check: bool,
    folder: str | None,
    learner: str | None,
    write_only: bool,
    **values: Any,
) -> Launch | None:
    """Take a lesson. NAME is a built-in one, or a teacher's TOML file."""
    if name is None and (check or restart):
        raise UserError("Name a lesson, or its file, as in tui-nn lesson my.toml --check.")
    if folder == "" or (write_only and folder is None):
        raise UserError("Name the folder to hand in to, as in --hand-in /srv/class.")
    if name is None and folder is not None:
        raise UserError("Name the lesson to hand in, as in tui-nn lesson xor --hand-in FOLDER.")
    learner = None if learner is None else parse_name(learner)
    drop_box = None if folder is None else Path(folder).absolute()
    if name is None:
        print_lessons(learner)
        click.echo(f"\nStart with: tui-nn lesson {BUILT_IN[0]}")
        return None
    lesson = load_lesson(name)
    if write_only and drop_box is not None and not check:
        for record in _logbook(learner).homework(lesson):
            path = hand_in(record, drop_box)
            click.echo(plain(f"Wrote your name, first answers and progress to {path}"))
        own, accounts = (_logbook(who).steps_done(lesson) for who in (learner, None))
        if accounts > own and _logbook(learner).has_record(lesson):
            tell(_GOT_FURTHER)
        return None
    if check or lesson.key not in BUILT_IN:
        rehearse(lesson)
    if check:
        click.echo(f"No mistakes in its {count(len(lesson.steps), 'step')}.")
        return None

    launch = flags.launch([Board.of_preset("xor")], values)

    def begin(context: Context) -> None:
        lessons = context.extension(LessonsSign).lessons
        if learner is None and drop_box is not None:
            lessons.ask_name(lesson, drop_box, then=partial(lessons.begin, lesson, restart))
            return
        lessons.enrol(learner, drop_box)
        lessons.begin(lesson, from_the_start=restart)
        if learner is None and _logbook(None).is_shared_with_others(lesson):
            context.board.tell(Notice(_HAS_NAMES))

    launch.openings.append(begin)
    return launch


def rehearse(lesson: Lesson) -> None:
    """Set every step up, as for a learner who skips them all, so that a mistake shows now."""
    launch = Launch([Board.of_preset("xor")], features=features.installed())
    session = Session(launch.boards, InlineRunner(), lambda: 0.0, Pace())
    context = Context(launch, session, Background(lambda call: call(), is_inline=True), Theme())
    tutor = None
    for number in range(1, len(lesson.steps) + 1):
        try:
            if tutor is None:
                tutor = context.extension(LessonsSign).lessons.begin(lesson)
            else:
                tutor.go_on()
        except UserError as error:
            raise UserError(f"{lesson.places.of(number)}: {error}") from None


def _logbook(learner: str | None) -> LearnerRecords:
    return LearnerRecords(Preferences(state_folder() / "preferences.json"), learner)


def print_lessons(learner: str | None = None) -> None:
    logbook = _logbook(learner)
    click.echo("Lessons")
    for lesson in built_in_lessons():
        progress = logbook.progress_in(lesson)
        line = f"  {lesson.key:<14}{lesson.title}"
        click.echo(f"{line} ({progress})" if progress else line)
