"""What a step's keys may not ask for together. Each mistake is a key, and what is wrong with it."""

from collections.abc import Iterator

from tui_nn.app.board import Board
from tui_nn.features.lessons.lesson import COLUMNS, CONTROLS, Challenge, Goal, LessonStep
from tui_nn.settings.option import Group
from tui_nn.settings.overrides import OPTIONS

Mistakes = Iterator[tuple[str, str]]
_WITH_NEURONS = ("network", "layers", "neuron", "hidden", "health", "steps")
_REPORTS = ("classes", "training", "test")


def contradictions(step: LessonStep, is_first: bool) -> Mistakes:
    if is_first and not step.data:
        yield "data", 'the first step must name its data, such as data = "xor"'
    for key in ("columns", "label", "inputs", "group", "time"):
        if getattr(step, key) and not step.data:
            yield key, "it chooses from a data file, so name one in this step"
    yield from _in_view(step)
    yield from _in_controls(step)
    yield from _in_question(step)
    for key, when in (("then", "met"), ("otherwise", "missed")):
        if getattr(step, key) and not (step.goal or step.challenge):
            yield key, f"it is shown when a goal is {when}, and this step has none"
    if step.goal:
        yield from _in_goal(step, step.goal)
    if step.challenge:
        yield from _in_challenge(step, step.challenge)
        yield from _in_scoring(step, step.challenge)


def _in_view(step: LessonStep) -> Mistakes:
    if step.view != "landscape" and (step.view == "race") != bool(step.lanes):
        yield "lanes", 'lanes and view = "race" go together'
    if step.axes and step.view != "landscape":
        yield "axes", 'they need view = "landscape"'
    if step.view != "plane" and not step.shading:
        yield "shading", "only the plane view can hide it"
    if step.view != "steps" and (step.stage or (step.goal and step.goal.stage)):
        yield "stage" if step.stage else "goal.stage", 'a stage needs view = "steps"'
    if step.neuron and step.view not in _WITH_NEURONS:
        yield "neuron", 'it is chosen in the network view, so give view = "network"'
    if step.tab and step.view not in _REPORTS:
        yield "tab", 'it belongs to the report, so give view = "test"'


def _in_controls(step: LessonStep) -> Mistakes:
    for unknown in sorted(set(step.controls or ()) - {*CONTROLS, *OPTIONS}):
        yield "controls", f"{unknown} is not {', '.join(CONTROLS)} or a setting's name"
    for unknown in sorted(set(step.dials) - {COLUMNS, *OPTIONS}):
        yield "dials", f"{unknown} is not {COLUMNS} or a setting's name"
    if "features" in step.dials:
        yield "dials", 'features need the settings panel, so give controls = ["features"]'
    if step.dials and (step.lanes or step.asks):
        yield "dials", "they cannot share a step with lanes or a question"
    if COLUMNS in step.dials and not step.inputs:
        yield "dials", "to choose columns, give this step the inputs to start from"


def _in_question(step: LessonStep) -> Mistakes:
    if step.answer and (len(step.answer) < 2 or not any(a.right for a in step.answer)):
        yield "answer", "a question needs two answers or more, one with right = true"
    questions = [kind for kind in (step.answer, step.number, step.spot) if kind]
    if len(questions) > 1:
        yield "spot" if step.spot else "number", "a step takes one of answer, number and spot"
    if step.spot and bool(step.spot.near and step.spot.within) == (step.spot.predicts is not None):
        yield "spot", "it needs either near and within, or predicts"
    if step.spot and step.view != "plane":
        yield "spot", "it is placed on the plane, so leave view out"
    if step.in_order and not step.answer:
        yield "in_order", "it keeps answers in order, and this step has none"
    if step.prediction is not None and not step.asks:
        yield "prediction", "it needs a question: answer, number or spot"


def _in_goal(step: LessonStep, goal: Goal) -> Mistakes:
    if goal == Goal():
        yield "goal", "it needs a condition, such as { accuracy = 1.0 }"
    if goal.before_epoch and not goal.has_score:
        yield "goal.before_epoch", "it says by when a loss or an accuracy is due, so give one"
    if goal.needs_training and not (step.play or step.epoch or step.offers("play")):
        yield "controls", 'the goal needs training, so offer "play", or set play = true'


def _in_challenge(step: LessonStep, challenge: Challenge) -> Mistakes:
    """Refuse whatever would let a learner change the task, or the budget."""
    if not step.data:
        yield "challenge", "it starts from a fresh board, so name its data in this step"
    if step.goal or step.asks or step.play or not step.shading:
        yield "challenge", "it cannot share a step with a goal, a question, play or no shading"
    if "rewind" in (step.controls or ()) and not challenge.unseen:
        yield "controls", "rewind is for stopping early before a final test, so give unseen"
    if set(step.controls or ()) - {"play", "restart", "edit", "rewind"}:
        yield "controls", "a challenge offers only play, restart and edit; make settings dials"
    for name in step.dials:
        if name == "epochs" or (name in OPTIONS and OPTIONS[name].group is Group.DATA):
            yield "dials", f"{name} would change the task itself"
    is_by_hand = challenge.score in ("weights", "points")
    if step.offers("edit") != is_by_hand:
        yield "controls", 'offer "edit" if the score is weights or points, and only then'
    if challenge.score == "weights" and (step.offers("play") or step.dials):
        yield "controls", "weights are set by hand, so offer neither play nor dials"
    if not (is_by_hand or step.dials):
        yield "dials", 'the learner needs something to choose, such as dials = ["lr"]'
    if not (is_by_hand or step.offers("play") or step.epoch):
        yield "controls", 'the challenge needs training, so offer "play", or give an epoch'


def _in_scoring(step: LessonStep, challenge: Challenge) -> Mistakes:
    aims = challenge.accuracy, challenge.recall, challenge.loss, challenge.winner
    if all(aim is None for aim in aims):
        yield "challenge", "it needs an aim: accuracy, recall, loss or winner"
    if challenge.unseen and (challenge.loss is not None or step.lanes):
        yield "challenge.unseen", "new points judge one network, by accuracy or recall"
    if challenge.unseen and challenge.score == "epochs":
        yield "challenge.score", "new points are tested once, at the end, so epochs cannot vary"
    is_share = challenge.score in ("accuracy", "recall")
    if not challenge.unseen and (is_share or challenge.recall is not None):
        yield "challenge", "it is judged on new points, so give unseen = 2000, or a file"
    if is_share and challenge.par > 1:
        yield "challenge.par", "it is a share, from 0 to 1"
    if bool(challenge.winner) != bool(step.lanes) or (challenge.winner or 0) > len(step.lanes):
        yield "challenge.winner", "it is the number of one of the step's lanes, and lanes need it"
    if challenge.winner and (challenge.score != "points" or sum(a is not None for a in aims) > 1):
        yield "challenge.winner", 'it is the only aim, and goes with score = "points"'
    if challenge.tries and not (challenge.unseen or (step.offers("play") and not step.lanes)):
        yield "challenge.tries", "a try is a run or a final test, and this challenge has neither"


def misfits(step: LessonStep, board: Board) -> Mistakes:
    """Find what does not suit the step's data."""
    data = board.run.data
    if step.goal and step.goal.needs_test_points and not data.test.any():
        yield "goal", "it needs test points; set a test-fraction"
    if step.spot and step.spot.predicts not in (None, *data.classes):
        yield "spot", "predicts must name a class of these points"
    if step.spot and not data.inputs.row_is_place:
        yield "spot", "with many columns the plane has no fixed places; choose two columns"
    for name in step.dials:
        is_fixed = name in OPTIONS and not board.source.offers(OPTIONS[name], board.run.settings)
        if is_fixed and "optimizer" not in step.dials:
            yield "dials", f"{name} has no effect on this step's data and settings"
