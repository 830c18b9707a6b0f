"""What `v` offers."""

from collections.abc import Callable
from functools import partial

from tui_nn.app.context import Context
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.editor import NO_TEST_POINTS
from tui_nn.features.races.classics import NO_SKLEARN, has_sklearn
from tui_nn.features.races.comparison import Comparison
from tui_nn.features.races.comparison_view import LAST_SHOWN
from tui_nn.features.races.entries import bare, short_names
from tui_nn.features.races.race import MOST_SIDE_BY_SIDE, Race
from tui_nn.features.races.ready import CURES, ready_races
from tui_nn.settings.overrides import Overrides


def race_menu(context: Context, show: Callable[[Race | Comparison], None]) -> Chooser:
    def begin(lanes: list[Overrides]) -> None:
        kind = Race if len(lanes) <= MOST_SIDE_BY_SIDE else Comparison
        show(kind(context.board.source, context.run, lanes))

    run, say, choices = context.run, context.prompts.say, []
    last = LAST_SHOWN.get(context.board)
    if last is not None and last.data is run.data and last is not context.session.front:
        choices.append(Choice("back to the grid", partial(show, last), f"{len(last.cells)} lanes"))
    for name, lanes in ready_races(run.settings, run.data).items():
        if name == CURES and not run.data.test.any():
            choices.append(Choice(name, partial(say, NO_TEST_POINTS), "needs test points"))
        elif any("model" in lane for lane in lanes) and not has_sklearn():
            choices.append(Choice(name, partial(say, NO_SKLEARN), "needs scikit-learn"))
        else:
            choices.append(Choice(name, partial(begin, lanes), _describe(lanes)))
    return Chooser(f"Race on {run.data.name}", choices)


def _describe(lanes: list[Overrides]) -> str:
    if len(lanes) > MOST_SIDE_BY_SIDE:
        return f"a grid of {len(lanes)}"
    names = short_names(lanes)
    is_one_setting = len({name.split()[0] for name in names}) == 1
    return " · ".join(map(bare, names) if is_one_setting else names).replace(" rate ", " ")
