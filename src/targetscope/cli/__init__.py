"""The command line. Each command imports its machinery when it runs, so that start-up stays quick."""

import logging
import os
import sys
from typing import Annotated

import typer

from targetscope.cli.analyze import analyze
from targetscope.cli.console import MessageHandler, say
from targetscope.cli.convert import convert
from targetscope.cli.corpus import corpus
from targetscope.cli.evaluate import evaluate
from targetscope.cli.report import report
from targetscope.cli.serve import serve
from targetscope.cli.train import crossval, train
from targetscope.errors import TargetscopeError

app = typer.Typer(
    help="Find what a text talks about and how it feels about each thing.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (analyze, report, train, evaluate, crossval, convert, serve):
    app.command()(command)
app.add_typer(corpus, name="corpus")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("targetscope"))
        raise typer.Exit


@app.callback()
def _options(version: Annotated[bool, typer.Option("--version", callback=_show_version)] = False) -> None:
    pass


def main() -> None:
    # The lattice's products are tiny: idle BLAS threads would only spin on the network's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logger = logging.getLogger("targetscope")
    logger.setLevel(logging.INFO)
    logger.addHandler(MessageHandler())
    logger.propagate = False
    try:
        app(prog_name="targetscope")
    except TargetscopeError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(1)
