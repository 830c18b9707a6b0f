"""Write the pages of keys, flags and presets from the app's own declarations.

Run `python docs/reference/generate.py` after changing any of those. It needs the extra `torch`,
or the list of engines would lack that one.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from pkgutil import resolve_name

import click

from tui_nn import cli, features, flags
from tui_nn.app.keymap import Declaration
from tui_nn.settings.option import Effect, Group, Option
from tui_nn.settings.overrides import OPTIONS, optimizers_that_read
from tui_nn.settings.sources import PRESETS, Source

NOTE = "<!-- generate.py writes this page. Change the declarations, and run it again. -->\n"

# Each heading of the page of keys, and the classes that declare its commands.
KEY_GROUPS = {
    "Training": "app.commands.training:PlayCommands app.commands.training:RunCommands",
    "The plane": "views.plane.editing:PointCommands views.plane.view:PlaneView",
    "The settings": "views.plane.settings:SettingsPanel",
    "Everywhere": """app.menus:Menus app.menus:ViewCommands app.context:PagedView
        app.commands.files:OpenCommands app.commands.files:SaveCommands
        features.lessons.first_screen:LessonsSign features.exports.commands:ExportCommands
        features.recording.commands:Recorder features.serve.guest:GuestCommands
        app.commands.terminal:TerminalCommands""",
    "A row": "views.plane.row:RowView",
    "The network": "views.network.view:NetworkView",
    "The four steps": "features.steps.view:StepsView",
    "The report": """views.report.view:ReportView views.report.sheets:ClassesSheet
        views.report.lists:ListSheet views.report.lists:WorstSheet""",
    "The chart": "features.chart.view:ChartView",
    "The landscape": "features.landscape.view:LandscapeView",
    "A race": "features.races.view:RaceView",
    "A grid": "features.races.comparison_view:ComparisonView",
    "The pad": "features.pictures.view:PadView",
    "The gallery": "features.pictures.gallery:GalleryView",
    "A lesson": """features.lessons.tutor:Tutor features.lessons.controls:Replying
        features.lessons.controls:Dials""",
    "A log": """features.monitor.view:LogCommands features.monitor.view:LogView
        features.monitor.view:LayersView features.monitor.curves:CurvesView
        features.monitor.beside_script:ScriptCommands""",
    "The class screen": """features.classroom.screen:ClassScreen
        features.serve.teacher:ServingScreen""",
    "The seats": "features.serve.teacher:Seats",
}
ABOUT_KEYS = """# Keys

A key of the main screen means the same in every view, or nothing. `?` lists the keys in the app,
and `ctrl+p` searches every command. Lists also take `j`, `k`, `pageup`, `pagedown` and the wheel.
The mouse works on the plane, the pad, charts, tabs and the footer.
"""
ABOUT_FLAGS = """# Flags

```sh
tui-nn train spirals --hidden 32,32 --lr 0.01 --save run.json
```

The app, `train` and `race` take the settings, and `tab` shows the same settings in the app. A
[preset](presets.md) or [a table](tables.md#the-network-for-a-table) brings its own defaults.
Changing a setting with a star starts the run again. The others keep its weights.
`tui-nn --help` lists the commands.
"""
ABOUT_PRESETS = """# Presets

```sh
tui-nn spirals --noise 0.2 --hidden 32,32
```

A preset is a built-in dataset, with settings that suit it. In the app, `o` lists the presets, and
`1` to `9` open the first nine. The real data has [its credits](../../datasets/README.md).
"""


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |\n"

    return line(headings) + "|---" * len(headings) + "|\n" + "".join(map(line, rows))


def own_commands(place: str) -> list[Declaration]:
    members = vars(resolve_name(f"tui_nn.{place}")).values()
    return [member.declared for member in members if hasattr(member, "declared")]


def keys_of(declared: Declaration) -> str:
    keys = [declared.label] if declared.label else declared.keys
    return " ".join(f"`{key}`" for key in keys)


def keys_page() -> list[str]:
    views = [entry for feature in features.installed() for entry in feature.views if entry.key]
    rows = [(f"`{entry.key}`", entry.title) for entry in views]
    parts = [ABOUT_KEYS, "## The views\n", table(("Key", "Command"), rows)]
    for heading, places in KEY_GROUPS.items():
        commands = [declared for place in places.split() for declared in own_commands(place)]
        rows = [(keys_of(d), d.title) for d in commands if d.keys]
        parts += [f"## {heading}\n", table(("Key", "Command"), rows)]
        if in_palette := [d.title.rstrip(".") for d in commands if not d.keys]:
            parts.append("In the palette: " + " · ".join(in_palette) + "\n")
    return parts


def flag_rows(parameters: Iterable[click.Parameter]) -> list[tuple[str, str]]:
    context = click.Context(click.Command(""))
    records = [p.get_help_record(context) for p in parameters if isinstance(p, click.Option)]
    return [(f"`{record[0]}`", record[1]) for record in records if record]


def values_of(option: Option) -> str:
    """A parser's refusal gives its range. A range that ends in a power of ten limits nobody."""
    try:
        option.parser("?")
    except ValueError as wanted:
        found = re.search(r"from (\S+ to \S*\d)", str(wanted))
        return found[1] if found and "e+" not in found[1] else ""
    return ""


def meaning_of(option: Option, help: str) -> str:
    optimizers = " or ".join(optimizers_that_read(option))
    return f"{help}. For {needed}" if (needed := option.needs or optimizers) else help


def flags_page() -> list[str]:
    parts, headings = [ABOUT_FLAGS], ("Flag", "Meaning")
    settings = list(zip(OPTIONS.values(), flag_rows(flags.SETTINGS), strict=True))
    for group in Group:
        rows = [
            (
                flag if option.effect is Effect.LIVE else f"{flag} ★",
                meaning_of(option, meaning),
                values_of(option),
            )
            for option, (flag, meaning) in settings
            if option.group is group
        ]
        parts += [f"## {group}\n", table((*headings, "Range"), rows)]
    shared = {
        "Reading a file": flags.COLUMNS,
        "The screen": flags.SCREEN,
        "Most commands": [flags.FORCE, flags.PLUGIN],
    }
    for heading, parameters in shared.items():
        parts += [f"## {heading}\n", table(headings, flag_rows(parameters))]
    listed = [*flags.SETTINGS, *(parameter for each in shared.values() for parameter in each)]
    for verb in cli.verbs().values():
        command: click.Command = resolve_name(verb.place)
        if rows := flag_rows(p for p in command.params if p not in listed):
            parts += [f"## tui-nn {verb.name}".strip() + "\n", table(headings, rows)]
    return parts


def presets_page() -> list[str]:
    rows = []
    for name, preset in PRESETS.items():
        settings = preset.settings
        data = Source(name).dataset(settings)
        network = f"{settings.network(data)} {settings.activation if settings.hidden else ''}"
        points = f"{len(data.training_rows):,} + {data.test.sum():,}"
        rows.append((f"`{name}`", preset.summary, points, network.strip(), f"{settings.epochs:,}"))
    return [ABOUT_PRESETS, table(("Preset", "Data", "Training + test", "Network", "Epochs"), rows)]


def pages() -> dict[str, str]:
    made = {"keys.md": keys_page(), "flags.md": flags_page(), "presets.md": presets_page()}
    return {name: "\n".join([NOTE, *parts]) for name, parts in made.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text)
