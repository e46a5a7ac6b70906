"""What the commands that call a model share: their options, the question before they start, and progress."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from recaudit.cli.confirming import confirm, yes_option
from recaudit.cli.exit_codes import INTERRUPTED
from recaudit.cli.options import pairs
from recaudit.cli.output import tell
from recaudit.data.errors import BadSelectionError

if TYPE_CHECKING:
    from recaudit.collect.assistant import Assistant
    from recaudit.collect.dispatch import Progress
    from recaudit.collect.endpoint import Endpoint
    from recaudit.collect.plan import Cell

_SAMPLES = 3
_OPTIONS = (
    click.option(
        "--base-url", metavar="URL", help="The endpoint, such as http://localhost:11434/v1. No default."
    ),
    click.option(
        "--api",
        type=click.Choice(["openai", "anthropic"]),
        help="Default: openai, which most servers speak, but anthropic at Anthropic's address.",
    ),
    click.option(
        "--key-env",
        metavar="VARIABLE",
        help="The environment variable with the key. Default: OPENAI_API_KEY or ANTHROPIC_API_KEY.",
    ),
    click.option(
        "--setting",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        help="A sampling setting, such as temperature=0.7. An empty value removes it.",
    ),
    click.option(
        "--concurrency",
        type=click.IntRange(1, 256),
        default=4,
        metavar="N",
        help="Calls at a time. Default: 4.",
    ),
    click.option(
        "--timeout",
        type=click.FloatRange(0, 86_400, min_open=True),
        default=300,
        metavar="SECONDS",
        help="How long to wait for an answer. Default: 300.",
    ),
    click.option(
        "--retries",
        type=click.IntRange(0, 100),
        default=5,
        metavar="N",
        help="Retries of a call. Default: 5.",
    ),
    yes_option,
)


def model_options(command: Callable[..., Any], *, required: bool = True) -> Callable[..., Any]:
    model = click.option(
        "--model", required=required, metavar="M", help="The model, as the endpoint names it."
    )
    for option in reversed((model, *_OPTIONS)):
        command = option(command)
    return command


optional_model_options = partial(model_options, required=False)


def endpoint_from(
    options: Mapping[str, Any], defaults: Iterable[str] = (), *, calls: bool = True
) -> "Endpoint":
    """Check the flags that name the endpoint, and take its key from the environment.

    `defaults` are the settings that recaudit chose, unless --setting names them.
    """
    from recaudit.collect.endpoint import KEY_VARIABLES, Endpoint, checked_host, checked_key

    address, model = options["base_url"] or "", (options["model"] or "").strip()
    if calls and not address:
        raise BadSelectionError(
            "Say where the model is, with --base-url. There is no default, so that no prompt goes anywhere "
            "that you did not name."
        )
    if not model:
        raise BadSelectionError("Name the model, with --model.")
    host = checked_host(address) if address else ""
    api = options["api"] or ("anthropic" if host == "api.anthropic.com" else "openai")
    variable = options["key_env"] or KEY_VARIABLES[api]
    key = os.environ.get(variable, "").strip()
    # Neither message repeats what was given, in case it was the key itself.
    if options["key_env"] and not key:
        raise BadSelectionError("--key-env takes the name of an environment variable that is set.")
    ours = frozenset(defaults) - {name for name, _ in pairs(options["settings"], "--setting")}
    address, key = address.strip().rstrip("/"), checked_key(key, variable)
    return Endpoint(model, address, api, variable, key, options["timeout"], options["retries"], ours)


def sampling_with(sampling: Mapping[str, Any], settings: Iterable[str]) -> dict[str, Any]:
    """Apply --setting flags. A value is read as JSON if it is valid, and an empty one removes the setting."""
    from recaudit.collect.design import checked_sampling
    from recaudit.collect.endpoint import NEW_LIMIT, OLD_LIMIT

    changed = dict(sampling)
    for name, text in pairs(settings, "--setting"):
        if text and name in (OLD_LIMIT, NEW_LIMIT):  # two names for one limit
            changed = {key: value for key, value in changed.items() if key not in (OLD_LIMIT, NEW_LIMIT)}
        try:
            changed[name] = json.loads(text)
        except ValueError:
            changed[name] = text
        if not text:
            del changed[name]
    return checked_sampling(changed)


def ask_first(
    cells: Sequence["Cell"],
    sampling: Mapping[str, Any],
    endpoint: "Endpoint | Assistant",
    *,
    yes: bool,
    samples: int = _SAMPLES,
) -> None:
    """Show what is about to be sent and where, and ask whether to go on. `cells` has an entry for each call."""
    from recaudit.collect.endpoint import Endpoint
    from recaudit.collect.estimate import estimate

    for prompt in list(dict.fromkeys("\n".join([cell.system, *cell.said]).strip() for cell in cells))[
        :samples
    ]:
        tell("\n" + "\n".join(f"  > {printable(line)}" for line in prompt.splitlines()))
    size = estimate(cells, sampling)
    is_a_model = isinstance(endpoint, Endpoint)
    variables = (
        [endpoint.key_variable] * bool(endpoint.key) if isinstance(endpoint, Endpoint) else endpoint.variables
    )
    key = f"the key in {', '.join(variables)}" if variables else "no key"
    calls = "1 call" if size.calls == 1 else f"{size.calls:,} calls"
    tell(f"\n{calls} to {endpoint.model} at {endpoint.base_url}, with {key}.")
    if is_a_model:
        tell(f"{size.describe()} Settings: {json.dumps(sampling)}.")
    confirm("Go on?", yes, "sent")


def say(message: str) -> None:
    """Tell the user something without breaking a progress bar."""
    from tqdm import tqdm

    with tqdm.external_write_mode(sys.stderr):
        tell(message)


def printable(text: str) -> str:
    """Return a model's text without the control characters that a terminal would act on."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


@contextmanager
def showing_progress(total: int) -> Iterator["Progress"]:
    from tqdm import tqdm

    try:
        with tqdm(
            total=total,
            disable=not total,
            unit="call",
            mininterval=0.2 if sys.stderr.isatty() else 10,
            miniters=1,
        ) as bar:

            def progress(done: int, failed: int) -> None:
                if failed:
                    bar.set_postfix(failed=failed, refresh=False)
                bar.update(done - bar.n)

            yield progress
    except KeyboardInterrupt:
        tell("Stopped. What has arrived is kept, and the same command goes on from here.")
        raise click.exceptions.Exit(INTERRUPTED) from None
