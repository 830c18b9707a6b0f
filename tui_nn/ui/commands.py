"""The one table of commands. In each, `b` is the workbench."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from tui_nn.training.presets import PRESETS
from tui_nn.ui import menus, opener, run_actions, saver
from tui_nn.ui.command import ARROWS, DIRECTIONS, LETTERS, STRIDES, Command, Scope
from tui_nn.ui.tutor import Tutor, choose_lesson
from tui_nn.ui.views import View
from tui_nn.ui.views.classes import ClassesView
from tui_nn.ui.views.network import NetworkView
from tui_nn.ui.views.race import RaceView, choose_race
from tui_nn.ui.views.steps import StepsView

if TYPE_CHECKING:
    from tui_nn.ui.workbench import Workbench

V = TypeVar("V", bound=View)
ANY_DIRECTION = " ".join(DIRECTIONS)
NEAR = " ".join(ARROWS | LETTERS)
DIGITS = "1 2 3 4 5 6 7 8 9"


def _view(b: Workbench, kind: type[V]) -> V:
    assert isinstance(b.view, kind)
    return b.view


def _net(b: Workbench) -> NetworkView:
    return _view(b, NetworkView)


def _steps(b: Workbench) -> StepsView:
    return _view(b, StepsView)


def _race(b: Workbench) -> RaceView:
    return _view(b, RaceView)


def _tutor(b: Workbench) -> Tutor:
    assert b.tutor is not None
    return b.tutor


def _toggle(b: Workbench, kind: type[View]) -> None:
    b.show(None if isinstance(b.view, kind) else kind(b))


def _play_word(b: Workbench) -> str:
    return {"training": "pause", "done": "train on", "paused": "play"}.get(
        b.session.live.status, ""
    )


def _enter_word(b: Workbench) -> str:
    editor = b.editor
    return "drop" if editor.carried_row is not None else "spray" if editor.is_brushing else "point"


def _has_test_points(b: Workbench) -> bool:
    return bool(b.run.data.test.any())


def _is_free(b: Workbench) -> bool:
    return b.tutor is None


play, run, plane, app = Scope("play"), Scope("run"), Scope("plane"), Scope("app")
settings, lesson, aside = Scope("settings"), Scope("lesson"), Scope("aside")
network, steps, race, classes = Scope("network"), Scope("steps"), Scope("race"), Scope("classes")

HEADINGS = {
    "lesson": "Lessons",
    "settings": "Settings panel",
    "network": "Network view",
    "steps": "The four steps",
    "race": "Race",
    "classes": "Confusion matrix",
    "aside": "",
    "play": "Training",
    "run": "",
    "plane": "Points and the plane",
    "app": "Everywhere",
}

# fmt: off
COMMANDS: list[Command] = [
    play("space", "Play or pause", run_actions.toggle, "play", hint=_play_word, rank=10),
    play(".", "One epoch on", run_actions.step, "play", hint="step", rank=72),
    play("+ =", "Faster", lambda b: run_actions.shift_speed(b, +1), "play", hint="faster", rank=80),
    play("- _", "Slower", lambda b: run_actions.shift_speed(b, -1), "play", hint="slower", rank=81),
    play("", "Automatic speed", run_actions.automatic_speed, "play"),

    run(",", "One epoch back",
        lambda b: run_actions.travel(b, -1), "rewind", hint="rewind", rank=73),
    run(">", "Jump on", lambda b: run_actions.jump(b, +1), "play"),
    run("<", "Jump back", lambda b: run_actions.jump(b, -1), "rewind"),
    run("*", "Jump to the best test loss", run_actions.jump_to_best, "rewind",
        hint=lambda b: "best test" * _has_test_points(b), rank=71),
    run("", "Go to an epoch...", run_actions.ask_epoch, "rewind"),
    run("r", "Restart: reset to the same weights",
        lambda b: b.board.restart(), "restart", hint="restart", rank=70),
    run("R", "Reseed: restart from new random weights", lambda b: b.board.reseed(), "seed"),
    run("d", "Switch between the last two datasets", lambda b: b.session.toggle_board(),
        hint=lambda b: b.session.other_name, rank=40, when=_is_free),
    run.by_key(DIGITS, "1-9", "Presets: 1 xor, 2 moons, 3 circles, ...",
        lambda b, key: b.session.show_preset(list(PRESETS)[int(key) - 1]), when=_is_free),
    run("e", "Next engine", run_actions.next_engine, "engine", hint="engine", rank=44),
    run("u", "Undo an edit", run_actions.undo, "edit", hint="undo", rank=60),
    run("U", "Redo", run_actions.redo, "edit"),

    plane.by_key(NEAR, "arrows hjkl", "Move the cursor",
        lambda b, key: b.editor.steer(*DIRECTIONS[key])),
    plane.by_key(" ".join(STRIDES), "HJKL", "Move it further",
        lambda b, key: b.editor.steer(*STRIDES[key])),
    plane("enter", "Add a point, or remove the one here",
        lambda b: b.editor.press(), "edit", hint=_enter_word, rank=42),
    plane("c", "Change the pen's class",
        lambda b: b.editor.next_pen(), "edit", hint="class", rank=59),
    plane("f", "Flip the nearest point", lambda b: b.editor.flip(), "edit"),
    plane("m", "Move the nearest point", lambda b: b.editor.carry(), "edit"),
    plane("x delete", "Delete the nearest point", lambda b: b.editor.delete(), "edit"),
    plane("a", "Brush on or off: spray points",
        lambda b: b.editor.toggle_brush(), "edit", hint="brush", rank=75),
    plane("escape", "Put the brush or the point down", lambda b: b.editor.drop_tools()),
    plane("", "Add a class", run_actions.new_class, "edit"),
    plane("X", "Clear the board", lambda b: b.board.clear(), "edit"),
    plane("", "Restore the preset's or the file's points", run_actions.restore, "edit"),
    plane("", "Train on through edits, or restart at each",
        run_actions.toggle_through_edits, "edit"),
    plane("z", "Zoom in; the cursor then pans at the edges",
        lambda b: b.editor.zoom(+1), hint="zoom", rank=85),
    plane("Z", "Zoom out", lambda b: b.editor.zoom(-1)),
    plane("p", "Pan to the cursor", lambda b: b.editor.centre()),
    plane("0", "Show all the data again", lambda b: b.editor.reset_view()),
    plane("w", "Lines: the boundary, each unit's, none",
        lambda b: run_actions.cycle_lines(b, 1), "views"),
    plane("T", "Show or hide the test points", run_actions.toggle_test_points, "views"),
    plane("", "Hard or soft shading", lambda b: b.restyle(hard=not b.style.hard), "views"),
    plane("tab shift+tab", "Change the settings",
        lambda b: b.settings.focus(), "settings", hint="settings", rank=43),

    settings.by_key("up down k j pageup pagedown home end", "↑↓", "Choose a setting",
        lambda b, key: b.settings.move(key), hint="choose", rank=1),
    settings.by_key("left right h l", "←→", "Change it",
        lambda b, key: b.settings.nudge(DIRECTIONS[key][0]), hint="change", rank=2),
    settings("enter", "Type a value, or switch it",
        lambda b: b.settings.activate(), hint=lambda b: b.settings.enter_word, rank=3),
    settings.by_key("0 " + DIGITS, "0-9", "Start typing a value",
        lambda b, key: b.settings.type(key)),
    settings("tab shift+tab escape", "Back to the plane",
        lambda b: b.settings.blur(), hint="plane", rank=4),

    network.by_key(ANY_DIRECTION, "arrows", "Choose a neuron, a weight or an axis",
        lambda b, key: _net(b).page.steer(*DIRECTIONS[key]),
        hint=lambda b: _net(b).page.arrows_word, rank=1),
    network("enter", "Open the neuron, type a weight, or next layer",
        lambda b: _net(b).page.activate(), hint=lambda b: _net(b).page.enter_word, rank=2),
    network("tab", "Next page: layers, neuron, hidden space",
        lambda b: _net(b).turn(+1), hint="page", rank=3),
    network("shift+tab", "Previous page", lambda b: _net(b).turn(-1)),
    network("x", "Zero the neuron's outgoing weights",
        lambda b: _net(b).silence(), "edit", hint="zero", rank=8),

    steps.by_key("left right", "←→", "Forward, loss, backward, update",
        lambda b, key: _steps(b).turn(ARROWS[key][0]), hint="stage", rank=1),
    steps.by_key("up down", "↑↓", "Follow another weight",
        lambda b, key: _steps(b).follow(ARROWS[key][1]), hint="weight", rank=2),
    steps.by_key("pageup pagedown", "pgup pgdn", "Scroll to another layer, and a weight there",
        lambda b, key: _steps(b).follow_layer(1 if key == "pagedown" else -1),
        hint=lambda b: "layer" * (len(b.run.settings.hidden) > 1), rank=4),
    steps.by_key(" ".join(LETTERS | STRIDES), "hjkl", "Choose a point with the cursor",
        lambda b, key: _steps(b).steer(*DIRECTIONS[key]), hint="point", rank=5),
    steps("0 backspace", "Back to the next point in line", lambda b: _steps(b).choose(None)),
    steps("enter", "Apply the step", lambda b: _steps(b).apply(), "play", hint="apply", rank=3),

    race.by_key(NEAR, "arrows", "Choose a lane",
        lambda b, key: _race(b).choose(sum(DIRECTIONS[key])), hint="lane", rank=11),
    race("enter", "Make this lane the main run",
        lambda b: _race(b).adopt(), "views", hint="keep", rank=12),
    race("r", "Run the race again", lambda b: _race(b).restart(), "restart", hint="again", rank=13),

    classes("tab", "Training or test points",
        lambda b: _view(b, ClassesView).swap(), hint="test set", rank=1, when=_has_test_points),

    aside("escape", "Back to the plane", lambda b: b.show(), hint="back", rank=9, when=_is_free),

    lesson("g", "Go on, or skip",
        lambda b: _tutor(b).go(+1), hint=lambda b: _tutor(b).go_word, rank=0),
    lesson.by_key("enter", "enter", "Go on, where it would do nothing else",
        lambda b, _: _tutor(b).go(+1), when=lambda b: _tutor(b).enter_goes_on),
    lesson("G", "Go back a step", lambda b: _tutor(b).go(-1), hint="back", rank=31),
    lesson.by_key(DIGITS, "1-9", "Answer the question",
        lambda b, key: _tutor(b).answer(int(key) - 1),
        when=lambda b: _tutor(b).progress.step.answer),
    lesson("y", "Read on, where the text does not fit", lambda b: _tutor(b).turn_page()),
    lesson("escape", "Leave the lesson, and keep the board",
        lambda b: _tutor(b).escape(), hint="leave", rank=32),

    app("n", "Network view: what each neuron computes", lambda b: _toggle(b, NetworkView), "views"),
    app("b", "Backpropagation, step by step", lambda b: _toggle(b, StepsView), "views"),
    app("v", "Race settings against each other...", choose_race, "views"),
    app("i", "Legend and confusion matrix", lambda b: _toggle(b, ClassesView), "views"),
    app("t", "Lessons...", choose_lesson),
    app("o", "Open a preset, a file or earlier work...", opener.choose_data, when=_is_free),
    app("s", "Save the run...", saver.ask_save),
    app("", "Export points, a picture or Python...", saver.ask_export),
    app("", "Show and copy the command line", menus.show_command_line),
    app("", "Record to a cast file...", saver.ask_record, when=lambda b: not b.host.is_recording),
    app("", "Stop recording", lambda b: b.host.stop_recording(),
        when=lambda b: b.host.is_recording),
    app("", "Show or hide the keys being pressed", menus.toggle_key_badge),
    app("", "Theme: dark or light colours...", lambda b: b.host.choose_theme()),
    app("ctrl+l", "Redraw the screen", lambda b: b.host.redraw_everything()),
    app("ctrl+z", "Suspend", lambda b: b.host.action_suspend_process()),
    app("ctrl+p :", "Command palette", menus.show_palette, hint="more", rank=65),
    app("? f1", "Help", lambda b: menus.show_help(b, COMMANDS, HEADINGS), hint="help", rank=98),
    app("q ctrl+c ctrl+q", "Quit", lambda b: b.host.exit(), hint="quit", rank=99),
]
# fmt: on
