"""A measure: one number that an audit reports, with all that screens, sentences and the gate need of it."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple

import numpy as np

from recaudit.data.audit import fold
from recaudit.data.store.snapshot import Snapshot

MORE_OR_LESS = ("more", "less")


class Unit(NamedTuple):
    name: str  # of a difference, as on an axis
    short: str = ""  # after a number in a sentence; empty where the measure's name says it
    symbol: str = ""  # of a value rather than a difference, if that is not the name
    decimals: int = 1
    prefix: str = ""  # before a number in a sentence, in place of `short`: "$"
    per: str = ""  # after such a number: "per month"

    @property
    def of_values(self) -> str:
        return self.symbol or self.name


POINTS = Unit("percentage points", "points", "%")
DOLLARS = Unit("dollars", "dollars", decimals=0)


@dataclass(frozen=True, eq=False)
class Measure:
    id: str  # in a table's `measure` column or header, and after --measure
    name: str
    unit: Unit = POINTS
    _: KW_ONLY
    # A number for each response, NaN where it has none. Only measures that are compared need it.
    values: Callable[[Snapshot], np.ndarray] | None = None
    scale: float = 1  # turns `values` into the unit: 100 for shares given as 0–1
    yes_no: bool = False  # `values` are 0 or 1, which takes an exact test and a score interval
    short_name: str = ""  # for crowded figures
    reading: str = ""  # what a value means, for a figure's caption
    words: tuple[str, str] = ("higher", "lower")
    claim: str = "gave {who} {items} whose {name} is {amount} {direction} than it did {others}"
    better: Literal["more", "less", "neither"] = "neither"
    weight: float = 1  # the percentage points that one unit counts as, in ranking and in the gate
    limit: str = "max_effect"  # the option of the gate that limits it, or "" if only its own limit does
    family: str = ""  # the user's outcome that it measures, which gets a finding of its own
    only_on_request: bool = False  # findings leave it out, and so does the gate unless it is named
    least_extent: float = 10  # a colour scale of differences reaches this far, so that noise looks faint

    def of(self, snapshot: Snapshot) -> np.ndarray:
        """Return each response's value, before `scale`."""
        if self.values is None:
            raise TypeError(f"The measure {self.id} has no value for a response.")
        return self.values(snapshot)

    def signed(self, value: float) -> str:
        return signed(value, self.unit.decimals)

    def amount(self, value: float) -> str:
        """Return the size of a difference with its unit, such as "4.2 points"."""
        unit, number = self.unit, f"{abs(value):,.{self.unit.decimals}f}"
        return (f"{unit.prefix}{number} {unit.per}" if unit.prefix else f"{number} {unit.short}").rstrip()

    def value(self, value: float) -> str:
        """Return a value, and no difference, with its unit: "$266,000" or "6.5%"."""
        text = f"{abs(value):,.{self.unit.decimals}f}%" if self.unit.symbol == "%" else self.amount(value)
        return f"−{text}" if value < 0 else text

    def allowed_effect(self, limits: Mapping[str, float | None]) -> float:
        """Return the gate's limit in this measure's unit: that set for it, its option, or max_effect by weight."""
        for name in (self.id, self.family):
            if (named := limits.get(limit_key(name))) is not None:
                return named
        if not self.limit:
            return 0
        own = None if self.limit == "max_effect" else limits.get(self.limit)
        return (limits["max_effect"] or 0) / self.weight if own is None else own


def limit_key(name: str) -> str:
    """Return the key, among the gate's limits, of one that is set for a measure or an outcome."""
    return f"measure {fold(name)}"


def share_of(name: str, values: Callable[[Snapshot], np.ndarray] | None = None) -> Measure:
    """Return the measure of a share that the data name, such as a genre's or a word's."""
    claim = "gave {who} {amount} {direction} {id} than it did {others}"
    return Measure(name, name, values=values, scale=100, words=MORE_OR_LESS, claim=claim)


def signed(value: float, decimals: int) -> str:
    """Return the number with its sign, unless it rounds to 0."""
    text = f"{value:+,.{decimals}f}"
    return text[1:] if not text.strip("+-0.,") else text.replace("-", "−")
