"""`tui-nn list`: presets, engines and lessons."""

import click

from tui_nn.cli import flags
from tui_nn.cli.lesson import print_lessons
from tui_nn.plugins.catalogue import ACTIVATION, ENGINE, OPTIMIZER, Catalogue
from tui_nn.plugins.faults import PluginError
from tui_nn.settings.presets import PRESETS
from tui_nn.text import plain

_ENGINES = {
    "numpy": "Whole batches at once; fast",
    "scalar": "Autograd over single numbers; readable",
    "torch": "PyTorch's autograd",
}


@click.command(params=[flags.PLUGIN])
def command() -> None:
    """List the presets, engines, plug-ins and lessons."""
    click.echo("Presets")
    for preset in PRESETS.values():
        click.echo(f"  {preset.name:<14}{preset.summary}")
    click.echo("\nEngines")
    _print_entries(ENGINE, [*ENGINE.names(), "torch"])  # if it is missing, say how to get it
    for catalogue in ACTIVATION, OPTIMIZER:
        if names := list(filter(catalogue.is_plug_in, catalogue.names())):
            click.echo(f"\nPlug-in {catalogue.noun}s")
            _print_entries(catalogue, names)
    click.echo()
    print_lessons()


def _print_entries(catalogue: Catalogue, names: list[str]) -> None:
    for name in dict.fromkeys(names):
        try:
            catalogue.load(name)
            is_ours = not catalogue.is_plug_in(name)
            summary = _ENGINES[name] if is_ours else f"From {catalogue.files[name]}"
        except PluginError as error:
            summary = str(error)
        click.echo(plain(f"  {name:<13} {summary}"))
