"""Command lines to hand to the user, which work as shown in a POSIX shell, cmd.exe and PowerShell."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence

Flag = str | bool | Sequence[str] | None  # a value, a switch, a value for each repeat of the flag, or nothing
_BARE = re.compile(r"[\w=+:./-]+")
_SAFE_IN_DOUBLE_QUOTES = re.compile(r'[^"“”„$`\\!%\n]*')  # in all three


def command_line(*words: str, flags: Mapping[str, Flag], portable: bool = False) -> str:
    """Return the command as this user starts recaudit or, if `portable`, as anyone who has installed it does."""
    is_under_uv = "UV_RUN_RECURSION_DEPTH" in os.environ and not portable
    parts = [*["uv", "run"] * is_under_uv, "recaudit", *words]
    for name, given in flags.items():
        if given is True:
            parts.append(f"--{name}")
        elif given:
            for value in [given] if isinstance(given, str) else given:
                parts += [f"--{name}", value]
    return " ".join(map(_quoted, parts))


def _quoted(word: str) -> str:
    if _BARE.fullmatch(word):
        return word
    if _SAFE_IN_DOUBLE_QUOTES.fullmatch(word):
        return f'"{word}"'
    if sys.platform != "win32":
        return shlex.quote(word)
    return f'"{subprocess.list2cmdline([f" {word}"])[2:]}'  # the space makes it quote the word
