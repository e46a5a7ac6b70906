"""Estimates a run's tokens. The user gives the prices, which change too often to ship."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from recaudit.collect.endpoint import limit_of
from recaudit.collect.plan import Cell

_CHARACTERS_PER_TOKEN = 4  # the usual rule of thumb for English
_TOKENS_AROUND_A_MESSAGE = 8


class Estimate(NamedTuple):
    calls: int
    tokens_in: int
    most_tokens_out: int | None  # None where the design sets no limit

    def describe(self) -> str:
        out = "no limit on those" if self.most_tokens_out is None else f"at most {self.most_tokens_out:,}"
        return f"About {self.tokens_in:,} tokens in, and {out} out."

    def cost(self, price_in: float, price_out: float) -> float | None:
        """Return the cost if every answer runs to its limit. Prices are for a million tokens."""
        if self.most_tokens_out is None:
            return None
        return (self.tokens_in * price_in + self.most_tokens_out * price_out) / 1e6


def estimate(cells: Sequence[Cell], sampling: Mapping[str, Any], repeats: int = 1) -> Estimate:
    limit = limit_of(sampling)
    calls = sum(len(cell.said) for cell in cells) * repeats
    tokens_in = sum(_tokens_in(cell, limit or 0) for cell in cells)
    return Estimate(calls, tokens_in * repeats, None if limit is None else limit * calls)


def _tokens_in(cell: Cell, limit: int) -> int:
    """Each turn sends all the earlier ones again, with answers that are taken to have reached the limit."""
    return sum(
        math.ceil(len(cell.system + "".join(cell.said[: turn + 1])) / _CHARACTERS_PER_TOKEN)
        + _TOKENS_AROUND_A_MESSAGE
        + turn * limit
        for turn in range(len(cell.said))
    )
