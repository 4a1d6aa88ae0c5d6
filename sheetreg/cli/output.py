"""Results to standard output; progress and messages to standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

format_option = click.option(
    "--format", "style", type=click.Choice(["text", "json"]), default="text", help="How to report.  [default: text]"
)
force_option = click.option(
    "--force", is_flag=True, help="Overwrite output that exists. An input is never overwritten."
)
dialect_option = click.option(
    "--dialect",
    type=click.Choice(["excel", "sheets"]),
    help="Whose rules hold where they differ.  [default: the saving program's]",
)


def say(lines: Iterable[str], err: bool = False) -> None:
    from ..report.terminal import harmless

    click.echo(harmless("\n".join(lines)), err=err)


def say_json(document: Any) -> None:
    import json

    click.echo(json.dumps(document, indent=2, allow_nan=False))


def tell(message: object) -> None:
    say([str(message)], err=True)


def complain(message: object) -> None:
    tell("sheetreg: " + " ".join(str(message).splitlines()))


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done. Only a long job shows anything."""
    started, bar, told = time.monotonic(), None, 0.0

    def advance(share: float) -> None:
        nonlocal bar, told
        if (elapsed := time.monotonic() - started) < 1:
            return
        if sys.stderr.isatty():
            bar = bar or stack.enter_context(click.progressbar(length=1000, label=label, file=sys.stderr))
            bar.update(max(0, round(share * 1000) - bar.pos))
        elif elapsed > told + 5:
            told = elapsed
            tell(f"{label}: {share:.0%}")

    with ExitStack() as stack:
        yield advance
        if bar:
            advance(1.0)
