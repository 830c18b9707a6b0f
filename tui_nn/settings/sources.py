"""Where a board's points and starting weights come from: a preset, or a file."""

import shlex
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from tui_nn import files
from tui_nn.arrays import Bools, Floats
from tui_nn.data import generators
from tui_nn.data.dataset import Dataset
from tui_nn.data.generators import flip_labels
from tui_nn.data.splits import Split
from tui_nn.errors import UserError
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.readouts import VALUE
from tui_nn.nn.weights import SCHEMES, Layer, draw_parameters, from_layers
from tui_nn.plugins.loading import plugin_flags
from tui_nn.settings import overrides
from tui_nn.settings.option import Effect, Option, Prerequisite
from tui_nn.settings.overrides import OPTIONS, Overrides, optimizers_that_read
from tui_nn.settings.parsers import PRESET_WEIGHTS
from tui_nn.settings.settings import Settings
from tui_nn.settings.table_defaults import FOR_PICTURES, is_large, settings_for_file
from tui_nn.tables.options import NONE, Account, ReadOptions
from tui_nn.text import listing


@dataclass(frozen=True)
class Preset:
    """A named dataset, and the settings that it opens with."""

    name: str
    summary: str
    shape: generators.Shape | generators.Signal | None  # None: the points are in datasets/
    settings: Settings
    logged_epochs: tuple[int, ...] = ()  # the rows that `train` prints
    image: tuple[int, int] | None = None  # the size of the pictures that its rows are


_AS_IS = Settings(test_fraction=0.0, standardize=False)

# fmt: off
PRESETS = {preset.name: preset for preset in (
    Preset("xor", "Four clusters that no line can split", None,
           replace(_AS_IS, hidden=(4,), loss="tanh-squared", init=PRESET_WEIGHTS,
                   optimizer="sgd", lr=0.1, batch=1, shuffle=False, epochs=150),
           (0, 30, 60, 90, 120, 150)),
    Preset("moons", "Two interlocking arcs", generators.MOONS,
           replace(_AS_IS, hidden=(32,), activation="relu", init="he", lr=0.01, noise=0.1),
           (0, 5, 20, 50, 100, 200, 500)),
    Preset("circles", "A disc inside a ring", generators.CIRCLES,
           Settings(hidden=(8,), noise=0.08, epochs=300)),
    Preset("blobs", "Four clouds, four classes", generators.BLOBS,
           Settings(hidden=(8,), noise=0.3, lr=0.01, epochs=300)),
    Preset("quadrants", "A dense, noisy XOR", generators.QUADRANTS,
           Settings(hidden=(8,), noise=0.05, epochs=300)),
    Preset("spirals", "Two arms, wound together", generators.SPIRALS,
           Settings(noise=0.02, points=500)),
    Preset("spirals3", "Three arms, three classes", generators.SPIRALS3,
           Settings(noise=0.02, points=600)),
    Preset("checkerboard", "Sixteen squares", generators.CHECKERBOARD,
           Settings(points=800, epochs=600)),
    Preset("plane", "Regression: an even slope", generators.PLANE,
           Settings(hidden=(4,), loss="squared", noise=0.05, points=200, lr=0.01, epochs=200)),
    Preset("bumps", "Regression: hills and hollows", generators.BUMPS,
           Settings(loss="squared", noise=0.02, epochs=600)),
    Preset("penguins", "Real data: three species, by their bills", None,
           Settings(l2=0.001, test_fraction=0.3)),
    Preset("overfit", "Few noisy points and too large a network", generators.MOONS,
           replace(_AS_IS, hidden=(32, 32), activation="relu", init="he", optimizer="adam",
                   lr=0.01, epochs=1500, points=1150, noise=0.45, test_fraction=0.87)),
    Preset("wave", "One input: watch a curve bend to fit", generators.WAVE,
           Settings(hidden=(6,), activation="relu", features=("x",), loss="squared",
                    optimizer="adam", lr=0.02, epochs=3000, points=160, noise=0.35,
                    test_fraction=0.9)),
    Preset("gaussians", "Two clouds that one line splits", generators.GAUSSIANS,
           Settings(hidden=(), noise=0.4, epochs=200)),
    Preset("wine", "Real data: three wines, in 13 columns", None,
           Settings(hidden=(8,), init="xavier", lr=0.003, l2=0.01, epochs=300, test_fraction=0.3)),
    Preset("digits", "Real data: handwritten digits, and a pad", None,
           replace(FOR_PICTURES, hidden=(18,), l2=0.001, batch=64, epochs=60, schedule_epochs=60),
           image=(8, 8)),
)}
# fmt: on

# The empty plane of `tui-nn new`. It is not among the presets, since it has nothing to train on.
BLANK = Preset("new", "An empty plane to draw on", None, replace(_AS_IS, epochs=600))


@dataclass(frozen=True, eq=False)
class Source:
    """A preset by its name, or a file by its full path, with the points that were read from it."""

    name: str
    points: Dataset | None = None
    options: ReadOptions = field(default_factory=ReadOptions)  # that the file was read with
    given_classes: tuple[object, ...] = ()  # in the types that the table has for them
    own_test: Bools | None = None  # the points that the table itself holds out
    unprojected: Floats | None = None  # the columns of which `points` holds the components
    split: Split | None = None  # the one that `points` has already, if that is known
    fingerprint: files.Fingerprint | None = None  # of the bytes that were read
    account: Account | None = None  # of how they were read

    @property
    def is_blank(self) -> bool:
        return self.points is None and self.name == BLANK.name

    @property
    def _preset(self) -> Preset:
        return BLANK if self.is_blank else PRESETS[self.name]

    @property
    def is_generated(self) -> bool:
        return self.points is None and self._preset.shape is not None

    @cached_property
    def takes_features(self) -> bool:
        return self.is_blank or self.is_generated or self._usual_points().inputs.takes_features

    @cached_property
    def has_two_classes(self) -> bool:
        return len(self._usual_points().classes) == 2

    def _usual_points(self) -> Dataset:
        return self.dataset(self.defaults) if self.points is None else self.points

    @property
    def file_exists(self) -> bool:
        """Say whether the points' file is there to read again. A pipe's or a frame's never is."""
        path = Path(self.name)
        with suppress(OSError, ValueError):
            return files.is_lasting(path) and path.resolve() == path  # unlike /dev/stdin
        return False

    @property
    def file_is_unchanged(self) -> bool:
        with suppress(OSError):
            known = self.fingerprint
            return self.file_exists and (known is None or known.matches(Path(self.name)))
        return False

    def has_points_of(self, other: "Source") -> bool:
        if self.points is None or other.points is None:
            return False
        ours = self.points.table_values if self.unprojected is None else self.unprojected
        theirs = other.points.table_values if other.unprojected is None else other.unprojected
        return np.array_equal(ours, theirs, equal_nan=True) and np.array_equal(
            self.points.labels, other.points.labels
        )

    @property
    def defaults(self) -> Settings:
        if self.points is None:
            return self._preset.settings
        settings = settings_for_file(self.points)
        return settings if self.own_test is None else replace(settings, test_fraction=None)

    def classes_as_given(self, data: Dataset) -> tuple[object, ...]:
        """Give each class in its own type. One that was drawn in takes after the others."""
        given = self.given_classes or data.classes
        if len(data.classes) > len(given) and all(type(value) in (int, float) for value in given):
            return (*given, *map(int, data.classes[len(given) :]))
        return (*given, *data.classes[len(given) :])

    @property
    def full_options(self) -> ReadOptions:
        """Return the options that give these points again, with no label left to be inferred."""
        assert self.points is not None
        options = replace(self.options, label=self.points.label)
        if self.points.inputs.projection:
            return replace(options, x=None, y=None, project="pca")
        if self.points.inputs.fills_gaps:
            return options
        x, y, *_ = *self.points.inputs.names, NONE
        return replace(options, x=x, y=y, project=None)

    def dataset(self, settings: Settings) -> Dataset:
        """Make or load the points, without any edits, and hold some out for testing."""
        fraction, seed = settings.test_fraction, settings.data_seed
        if self.points is not None:
            if self.split == (fraction, seed):
                return self.points
            data = self.points
        elif self.is_blank:
            return generators.blank_dataset("drawing")
        elif shape := self._preset.shape:
            data = shape.generate(
                self.name, settings.points, settings.noise, seed, settings.balance
            )
        else:
            data = generators.shipped_dataset(self.name, self._preset.image)
        if fraction is None:
            assert self.own_test is not None
            return data.with_test_points(self.own_test, self.unprojected)
        data = data.hold_out(fraction, seed, self.unprojected)
        return flip_labels(data, settings.label_noise, seed)

    def can_split_anew(self, settings: Settings) -> bool:
        """Say whether edited points can be given this split, or only the source's own can.

        Flipped labels must stay out of the test points, and so must the fitting of a projection.
        """
        is_fitted = bool(settings.label_noise) or self.unprojected is not None
        return settings.test_fraction is not None and not is_fitted

    def command_line(self, settings: Settings) -> str:
        """Write the command that starts a fresh run with these settings."""
        implied = replace(self.defaults, data_seed=settings.seed)
        if implied.has_schedule:
            implied = replace(implied, schedule_epochs=max(settings.epochs, 1))
        options = [o for o in overrides.differing(implied, settings) if self.offers(o, settings)]
        if settings.init == PRESET_WEIGHTS and any(o.effect is Effect.RESTART for o in options):
            options.append(OPTIONS["init"])  # or the preset's weights would give way
        words = ["tui-nn", self.name, *plugin_flags()]
        if self.points is not None:
            for flag, value in self.full_options.given.items():
                words += [f"--{flag}", value]
            options += [OPTIONS["l2"], OPTIONS["loss"]]  # the loss says whether it holds values
        return f"{shlex.join(words)} {overrides.as_flags(dict.fromkeys(options), settings)}".strip()

    def protect(self, target: Path) -> None:
        """Refuse to write to the file that the points were read from."""
        with suppress(OSError, ValueError):  # either file may not be there
            is_piped = (
                not self.file_exists and self.fingerprint and self.fingerprint.matches(target)
            )
            if is_piped or (self.points is not None and target.samefile(self.name)):
                raise UserError(f"{target.name} is your data file; choose another name.")

    def offers(self, option: Option, settings: Settings) -> bool:
        """Say whether this setting has any effect on these points, with these settings."""
        if option.needs is Prerequisite.TWO_CLASSES:
            return self.has_two_classes
        is_met = {
            None: True,
            Prerequisite.GENERATOR: self.is_generated,
            Prerequisite.GENERATED_CLASSES: self.is_generated
            and LOSSES[settings.loss].readout is not VALUE,
            Prerequisite.FEW_INPUTS: self.takes_features,
            Prerequisite.MANY_INPUTS: not self.takes_features,
            Prerequisite.TABLE: self.points is not None,
            Prerequisite.DATES: self.points is not None and self.points.inputs.has_calendar,
            Prerequisite.VALUES: self.points is not None and self.points.is_regression,
            Prerequisite.SCHEDULE: settings.has_schedule,
        }
        return is_met[option.needs] and overrides.suits_optimizer(option, settings)

    def revise(self, settings: Settings, changes: Overrides) -> Settings:
        """Apply changes, with what follows from them. Refuse those that would do nothing."""
        revised = replace(settings, **changes)
        if revised.test_fraction is None and self.own_test is None:
            raise UserError(
                f"{Path(self.name).name} marks no test rows of its own, "
                "so --test-fraction must be a number."
            )
        for option in (option for option in OPTIONS.values() if option.field in changes):
            if not overrides.suits_optimizer(option, revised):
                raise UserError(
                    f"--{option.name} belongs to {listing(optimizers_that_read(option))}, "
                    f"not {revised.optimizer}; choose that optimizer, or leave it out."
                )
            turns_it_off = not changes[option.field]  # so `--bins 0` suits any table
            if not (turns_it_off or self.offers(option, revised)):
                makers = Prerequisite.GENERATOR, Prerequisite.GENERATED_CLASSES
                has_points = self.is_generated or option.needs not in makers
                fixed = f"and {Path(self.name).name} has fixed points"
                cause = "so leave it out" if has_points else fixed
                raise UserError(f"--{option.name} is for {option.needs}, {cause}.")
        if revised.schedule != settings.schedule and "schedule_epochs" not in changes:
            length = max(revised.epochs, 1) if revised.has_schedule else 1
            revised = replace(revised, schedule_epochs=length)
        if self.points is not None and "float32" not in changes:
            was_automatic = settings.float32 == is_large(settings, self.points)
            if was_automatic:
                revised = replace(revised, float32=is_large(revised, self.points))
        made_for = ("hidden", "activation", "features", "loss", "seed")
        outgrown = any(getattr(settings, name) != getattr(revised, name) for name in made_for)
        if settings.init == PRESET_WEIGHTS and "init" not in changes and outgrown:
            return replace(revised, init="spread")
        return revised


def starting_parameters(settings: Settings, data: Dataset) -> Floats:
    return settings.init_scale * _unscaled_parameters(settings, data)


def _unscaled_parameters(settings: Settings, data: Dataset) -> Floats:
    network = settings.network(data)
    if settings.init in SCHEMES:
        return draw_parameters(network, settings.init, settings.seed)
    shipped = generators.SHIPPED_FOLDER / f"{data.name}-weights.json"
    path = shipped if settings.init == PRESET_WEIGHTS else Path(settings.init)
    with files.checked_access("read", path):
        if not files.exists(path):
            raise UserError(
                f"--init must be {', '.join(SCHEMES)} or a JSON file, not {settings.init!r}."
            )
    try:
        content = files.read_bytes(path, limit_mb=100).decode("utf-8-sig")
        return from_layers(network, msgspec.json.decode(content, type=list[Layer]))
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise UserError(f"{path.name} cannot be the starting weights: {cause}.") from None
