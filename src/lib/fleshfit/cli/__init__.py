"""The `fleshfit` command. Each module here defines the command of its own name, and imports its work when called."""

import sys
from importlib import import_module

import typer

from fleshfit.core.errors import FleshfitError

_COMMANDS = {
    "Bodies": ("fit", "generate", "measure", "compare", "export", "views"),
    "Flesh": ("simulate", "studio", "estimate"),
    "Setting up": ("setup", "download", "check_model"),
}

app = typer.Typer(
    help="From a body scan or a few tape measurements to a parametric body with simulated soft flesh.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _panel, _names in _COMMANDS.items():
    for _name in _names:
        app.command(rich_help_panel=_panel)(getattr(import_module(f"{__name__}.{_name}"), _name))


def main() -> None:
    try:
        app()
    except FleshfitError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
