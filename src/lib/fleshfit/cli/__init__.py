"""The `fleshfit` command. Each module here defines the command of its own name and imports its work lazily."""

import importlib
import pkgutil
import sys

import typer

from fleshfit.core.errors import FleshfitError

app = typer.Typer(
    help="From a body scan or a few tape measurements to a parametric body with simulated soft flesh.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: None)
for _module in pkgutil.iter_modules(__path__):
    if _module.name != "options":
        try:
            app.command()(getattr(importlib.import_module(f"{__name__}.{_module.name}"), _module.name))
        except Exception as error:
            print(f"command {_module.name} is broken: {error!r}", file=sys.stderr)


def main() -> None:
    try:
        app()
    except FleshfitError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
