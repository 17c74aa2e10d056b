"""The ``actionvote`` program: its commands, and how it ends.

A command's module imports the pipeline inside the command, so that ``--help`` stays quick.
"""

import gc
import logging
import os
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption

from actionvote.cli import (
    compare,
    demo,
    detect,
    download,
    evaluate,
    extract,
    find,
    model,
    predict,
    reproduce,
    studio,
    train,
)
from actionvote.cli.console import say
from actionvote.cli.messages import debugging, explain, plain_messages
from actionvote.cli.options import spread_groups
from actionvote.errors import UsageError

COMMANDS = (
    demo.demo,
    train.train,
    predict.predict,
    detect.detect,
    find.find,
    evaluate.evaluate,
    compare.compare,
    extract.extract,
    model.add,
    model.remove,
    model.info,
    download.download,
    reproduce.reproduce,
    studio.studio,
)


class _Command(TyperCommand):
    """What all commands do otherwise than Typer's."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a repeated option of which only the last value would count."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, TyperOption) and _keeps_only_last(option):
                names = " / ".join([*option.opts, *option.secondary_opts])
                raise UsageError(f"{names} is given {times} times, but takes one value; keep one")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """List arguments without their Python types, such as ``<list[str]>``."""
        params = self.get_params(ctx)
        arguments = [(p.metavar, p.help or "") for p in params if isinstance(p, TyperArgument)]
        options = [p.get_help_record(ctx) for p in params if isinstance(p, TyperOption)]
        for title, rows in ("Arguments", arguments), ("Options", options):
            with formatter.section(title):
                formatter.write_dl(rows)


def _keeps_only_last(option: TyperOption) -> bool:
    """A flag without an opposite says the same each time."""
    if option.multiple or option.count:
        return False
    return not option.is_flag or bool(option.secondary_opts)


app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in COMMANDS:
    app.command(cls=_Command)(spread_groups(command))


@app.callback(invoke_without_command=True)
def _program(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Recognise actions in video, taught from a few clips: what, when, where and why."""
    if version:
        from importlib import metadata

        say(f"actionvote {metadata.version('actionvote')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help(), file=sys.stderr)
        raise typer.Exit(2)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    try:
        with plain_messages():
            status = app(
                arguments,
                prog_name="actionvote",
                standalone_mode=False,
                help_option_names=["--help", "-h"],
            )
    except Exception as error:
        if debugging():
            raise
        return explain(error)
    return int(status or 0)


def main() -> None:
    """Run the program."""
    # Our own threads share out the work. The libraries would start theirs on import.
    for library in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[library] = "1"
    # Dask logs a traceback for a lost connection, which gets our one line.
    logging.getLogger("distributed.client").disabled = not debugging()
    # A label that the terminal's encoding lacks is spelled out, as it is on stderr.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # The imports alone would set off several full collections, which find nothing.
    gc.set_threshold(*gc.get_threshold()[:2], 100)
    status = run()
    gc.freeze()  # Or Python spends 0.2 s taking Numba's objects apart before it exits.
    sys.exit(status)
