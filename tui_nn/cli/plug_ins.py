"""`tui-nn list` and `tui-nn check`: what there is to use, and whether a plug-in is right."""

from pathlib import Path
from pkgutil import resolve_name

import click

from tui_nn import features, flags
from tui_nn.errors import complain
from tui_nn.plugins.catalogue import ACTIVATION, ENGINE, OPTIMIZER, Catalogue
from tui_nn.plugins.checks import check_file
from tui_nn.plugins.faults import PluginError
from tui_nn.plugins.loading import read
from tui_nn.settings.sources import PRESETS
from tui_nn.text import plain

_ENGINES = {
    "numpy": "Whole batches at once; fast",
    "scalar": "Autograd over single numbers; readable",
    "torch": "PyTorch's autograd",
}


@click.command(params=[flags.PLUGIN])
def list_command() -> None:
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
    for listing in (feature.listing for feature in features.installed() if feature.listing):
        click.echo()
        resolve_name(listing)()


def _print_entries(catalogue: Catalogue, names: list[str]) -> None:
    for name in dict.fromkeys(names):
        try:
            catalogue.load(name)
            is_ours = not catalogue.is_plug_in(name)
            summary = _ENGINES[name] if is_ours else f"From {catalogue.files[name]}"
        except PluginError as error:
            summary = str(error)
        click.echo(plain(f"  {name:<13} {summary}"))


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def check_command(file: Path) -> int:
    """Run the Python FILE, and test its activations, optimizers and engines."""
    try:
        results = list(check_file(read(file)))
    except PluginError as error:
        return complain(str(error), exit_code=1)
    for _, sentence in results:
        click.echo(plain(sentence))
    return 0 if all(passed for passed, _ in results) else 1
