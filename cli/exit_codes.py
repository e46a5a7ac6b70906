"""Turns every error into a plain message and an exit code. Code 1 is kept for a `check` that found bias."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click
from click.exceptions import Exit

from recaudit.cli.output import print_text, tell
from recaudit.cli.verdicts import Outcome, written
from recaudit.data.errors import RecauditError

BIAS_FOUND, ERROR, INTERRUPTED = 1, 2, 130
TRACEBACK_VARIABLE = "RECAUDIT_TRACEBACK"


@contextmanager
def reporting_errors(verdict_format: str = "text") -> Iterator[None]:
    """Exit with 130 on Ctrl-C and with 2 on any error. The gate also prints the error in its `verdict_format`."""
    try:
        yield
    except Exit:
        raise
    except (KeyboardInterrupt, click.Abort):
        tell("Stopped.")
        raise Exit(INTERRUPTED) from None
    except BaseException as error:  # a library's own sys.exit(1) and a Rust panic are not Exceptions
        if isinstance(error, SystemExit) and not error.code:
            raise
        message = _message(error)
        if os.environ.get(TRACEBACK_VARIABLE):
            tell(traceback.format_exc())
        if isinstance(error, click.UsageError) and error.ctx:
            tell(f"{error.ctx.get_usage()}\nTry '{error.ctx.command_path} --help' for help.\n")
        tell(f"Error: {message}")
        with suppress(OSError):
            # Even without text, this flushes or drops what was waiting
            print_text(written(Outcome(error=message), verdict_format))
        raise Exit(ERROR) from None


def _message(error: BaseException) -> str:
    if isinstance(error, click.ClickException):
        return error.format_message()
    if isinstance(error, RecauditError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "This computer ran out of memory."
    if isinstance(error, ImportError):
        return f"A package is missing or damaged ({error}). Install recaudit again."
    return describe_unexpected(error)


def describe_unexpected(error: BaseException) -> str:
    return (
        f"recaudit met a fault that it does not know ({type(error).__name__}: {error}). "
        f"To report it, run the command again with {TRACEBACK_VARIABLE}=1."
    )
