"""Command lines to hand to the user, safe to paste into a POSIX shell."""

import shlex
from collections.abc import Mapping, Sequence

Flag = str | bool | Sequence[str] | None  # a value, a switch, a value for each repeat of the flag, or nothing


def command_line(*words: str, flags: Mapping[str, Flag]) -> str:
    parts = ["recaudit", *words]
    for name, given in flags.items():
        if given is True:
            parts.append(f"--{name}")
        elif given:
            for value in [given] if isinstance(given, str) else given:
                parts += [f"--{name}", value]
    return shlex.join(parts)
