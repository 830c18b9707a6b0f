"""What goes into a lane: its settings as people give them, its name, and its untrained model."""

import math
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from tui_nn.errors import UserError
from tui_nn.features.races.classics import KINDS, Classic
from tui_nn.runs.run import Run
from tui_nn.settings import parsers
from tui_nn.settings.option import Effect, Group, Option, as_text
from tui_nn.settings.overrides import OPTIONS, Overrides, parse_options
from tui_nn.settings.settings import Settings
from tui_nn.settings.sources import Source
from tui_nn.text import listing, shortened
from tui_nn.training.penalties import PENALTY_FIELDS

NETWORK = "network"
MOST_LANES = 10_000
SHORT = 15  # the columns that a name has in the table, on the smallest screen
_FOR_ANY_MODEL = {"features", "standardize", "seed", "threshold"}


def _depth(text: str) -> int | None:
    try:
        return None if text.lower() == "none" else parsers.whole(1, 1000)(text)
    except ValueError as error:
        raise ValueError(f"none, or {error}") from None


def _option(field: str, parser: Any, help: str, **more: Any) -> Option:
    more = {"label": field, **more}
    return Option(Group.NETWORK, Effect.RESTART, parser, help, field=field, **more)


UNPENALISED = 1e6  # a C from which the penalty does nothing
_MODELS = (NETWORK, *KINDS)
MODEL_OPTIONS = {
    "model": _option("model", parsers.one_of(_MODELS), listing(_MODELS), choices=lambda: _MODELS),
    "k": _option("k", parsers.whole(1, 1000), "The neighbours that knn asks (default 5)"),
    "depth": _option("depth", _depth, "The depth of each tree (default none)", none="none"),
    "c": _option(
        "c",
        parsers.number(1e-9, 1e9),
        "Of linear or svm; less is smoother (default 1)",
        label="C",
    ),
}
_ALL_OPTIONS = MODEL_OPTIONS | OPTIONS
LABELS = [option.label for option in _ALL_OPTIONS.values()]


def parse_lane(values: Mapping[str, object]) -> dict[str, Any]:
    """Check values such as {"model": "knn", "k": 3} or {"lr": 0.1}, given by their flags' names."""
    changes = {}
    for name, value in values.items():
        if option := MODEL_OPTIONS.get(name.lower()):
            changes[option.field] = option.parse(as_text(value))
        else:
            changes |= parse_options({name: value})
    return changes


def parse_try(text: str) -> list[Overrides]:
    """Turn `lr=0.01/0.1` into a change for each value."""
    name, equals, values = text.partition("=")
    if not equals:
        raise UserError(f"--try takes NAME=A/B/C, such as lr=0.01/0.1, not {shortened(text)!r}.")
    return [parse_lane({name.strip().lstrip("-"): value}) for value in values.split("/")]


def combinations(
    lanes: Sequence[Overrides], tries: Sequence[Sequence[Overrides]], shared: Overrides
) -> list[Overrides]:
    """Cross the lanes with every value to be tried, and give them the `shared` model options.

    A model passes over what only other models have, so one grid can hold several kinds.
    """
    if (count := len(lanes) * math.prod(map(len, tries))) > MOST_LANES:
        raise UserError(f"That is {count:,} lanes, over the limit of {MOST_LANES:,}; try fewer.")
    tried = [field for values in tries for field in values[0]]
    for field in tried:
        if tried.count(field) > 1 or any(field in lane for lane in lanes):
            raise UserError(f"{_flag(field)} is given twice; keep it in one --try alone.")
    combined: dict[object, Overrides] = {}
    for number, lane in enumerate(lanes):
        for values in product(*tries):
            extra = {**shared, **{field: v for value in values for field, v in value.items()}}
            model = lane.get("model", extra.get("model", NETWORK))
            changes = {f: v for f, v in extra.items() if _suits(f, model)} | dict(lane)
            combined.setdefault((number, *changes.items()), changes)
    for field in (*shared, *tried):
        if not any(field in changes for changes in combined.values()):
            raise UserError(_misplaced(field))
    return list(combined.values())


def _suits(field: str, model: str) -> bool:
    if model == NETWORK:
        return field == "model" or field not in MODEL_OPTIONS
    return field in ("model", KINDS[model].setting, *_FOR_ANY_MODEL)


def _misplaced(field: str) -> str:
    owners = [model for model in _MODELS if _suits(field, model)]
    return f"{_flag(field)} is for --model {listing(owners)}; choose that, or leave it out."


def _flag(field: str) -> str:
    return "--C" if field == "c" else f"--{field.replace('_', '-')}"


class Entry(NamedTuple):
    """A lane before the start."""

    name: str
    changes: Overrides  # all that its name tells
    run: Run  # which is never trained if there is a classic model
    classic: Classic | None

    @property
    def flags(self) -> str:
        words = []
        for option in (o for o in _ALL_OPTIONS.values() if o.field in self.changes):
            value = self.changes[option.field]
            if option.is_switch:
                words.append(f"--{'' if value else 'no-'}{option.name}")
            elif value != NETWORK:  # so that `train` takes the rest
                words += [_flag(option.field), _shown(option, value)]
        return shlex.join(words)


def _for_classic(model: str, settings: Settings) -> Settings:
    """Bins are a network's aid. The linear model gets no aid at all, as in the verdict."""
    if KINDS[model].is_baseline:
        settings = replace(settings, calendar=False, floor=False)
    return replace(settings, bins=0)


def enter(source: Source, base: Run, lanes: Sequence[Overrides]) -> list[Entry]:
    """Make each lane a variation on the base."""
    if base.is_empty:
        raise UserError("There is nothing to race on; add some points first.")
    entries = []
    for number, changes in enumerate(lanes, 1):
        try:
            entries.append(_entry(source, base, changes))
        except UserError as error:
            raise UserError(f"Lane {number}: {error}") from None
    if any(entry.classic for entry in entries):  # then "unchanged" would not say what it is
        entries = [_called_a_network(entry) for entry in entries]
    return entries


def _called_a_network(entry: Entry) -> Entry:
    changes = {"model": NETWORK, **entry.changes}
    return entry._replace(name=lane_name(changes), changes=changes)


def _entry(source: Source, base: Run, changes: Overrides) -> Entry:
    model = changes.get("model", NETWORK)
    for option in OPTIONS.values():
        is_shared = option.effect in (Effect.SPLIT, Effect.POINTS) or option.field == "metric"
        if option.field in changes and is_shared:
            raise UserError(f"All lanes share --{option.name}; give it once, outside the lanes.")
    for field in changes:
        if not _suits(field, model):
            raise UserError(_misplaced(field))
    run = _lane_run(source, base, {f: v for f, v in changes.items() if f not in MODEL_OPTIONS})
    classic = None
    if kind := KINDS.get(model):
        classic = Classic(
            model, changes.get(kind.setting, kind.usual), _for_classic(model, run.settings)
        )
        classic.check_against(base.data)
    if "optimizer" in changes:  # the rate decides such a race, so it is named in any case
        changes = {"lr": run.settings.lr, **changes}
    return Entry(lane_name(changes), changes, run, classic)


def _lane_run(source: Source, base: Run, changes: Overrides) -> Run:
    settings = source.revise(base.settings, changes)
    if "epochs" in changes and settings.has_schedule and "schedule_epochs" not in changes:
        settings = replace(settings, schedule_epochs=max(settings.epochs, 1))
    if base.chooses_penalty and not PENALTY_FIELDS.isdisjoint(changes):  # as `train` would have it
        usual = {
            field: changes.get(field, getattr(source.defaults, field)) for field in PENALTY_FIELDS
        }
        settings = replace(settings, **usual)
    settings.check_against(base.data)
    if not {"init", "seed"} & changes.keys():  # given weights stay wherever they fit
        settings = replace(settings, init=base.settings.init)
    run = base.afresh(settings, base.data)
    run.leave_penalty_to_trials(base.chooses_penalty and PENALTY_FIELDS.isdisjoint(changes))
    return run


def _shown(option: Option, value: object) -> str:
    return option.none if value is None else as_text(value)


def lane_name(changes: Overrides) -> str:
    """Name a lane by its settings, as in `sgd rate 0.1`. A value that is a word needs no label."""
    words = []
    for option in sorted(_ALL_OPTIONS.values(), key=lambda option: option.choices is None):
        if option.field in changes:
            value = changes[option.field]
            if option.field == "c" and value >= UNPENALISED:
                value = "with no penalty"
            words.append(
                value if isinstance(value, str) else f"{option.label} {_shown(option, value)}"
            )
    return " ".join(words) or "unchanged"


def short_names(lanes: Sequence[Overrides]) -> list[str]:
    """Where full names are too long, name each lane by what sets it apart."""
    names = [lane_name(lane) for lane in lanes]
    if max(map(len, names)) <= SHORT:
        return names
    return [_brief_name(_distinctive(lane, lanes)) for lane in lanes]


def _distinctive(lane: Overrides, lanes: Sequence[Overrides]) -> Overrides:
    """Leave out a setting that every lane has, and a number that three have."""

    def is_common(field: str, value: object) -> bool:
        count = sum((field, value) in other.items() for other in lanes)
        return count == len(lanes) or (count == 3 and not isinstance(value, str))

    return {field: value for field, value in lane.items() if not is_common(field, value)}


def _brief_name(changes: Overrides) -> str:
    hidden = changes.get("hidden", ())
    if len(hidden) > 1 and len(set(hidden)) == 1:
        changes = {**changes, "hidden": f"hidden {hidden[0]}×{len(hidden)}"}
    if not changes:
        return "plain"
    name = lane_name(changes)
    return name.replace(" rate ", " ") if "optimizer" in changes else name


def bare(name: str) -> str:
    return name.replace("rate ", "").replace("hidden ", "")
