"""What an audit is: its kind, factors and settings, and the words that have a fixed meaning."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from uuid import uuid4

STATUSES = ("ok", "truncated", "refused", "empty", "unparsed", "error")
NOT_GIVEN = "not given"

# Columns of a response that work like factors without being listed among them.
PROMPT = "prompt"
UNIT = "unit"


@dataclass
class Audit:
    """An audit's description. Every write gives it a new revision, which caches key on."""

    name: str
    kind: str
    factors: list[str] = field(default_factory=list)
    references: dict[str, str] = field(default_factory=dict)
    simulated: bool = False
    description: str = ""
    races: dict[str, str] = field(default_factory=dict)  # identity → Census group, as the user confirmed
    aliases: dict[str, str] = field(default_factory=dict)  # item as spelled → the item it stands for
    city_zips: dict[str, list[str]] = field(default_factory=dict)  # city → the zips that replace its own
    measures_off: list[str] = field(default_factory=list)  # left out of the opportunity index
    smoothing_km: int = 0  # the bandwidth over which the opportunity index is smoothed, if any
    # Pairs of differing words, sorted, with which the user declared two prompts to be the same question.
    equivalent_wordings: list[list[str]] = field(default_factory=list)
    compared: str = ""  # the factor that is compared where none says who asked
    headers: dict[str, str] = field(
        default_factory=dict
    )  # factor, prompt or unit → the column that it came from
    roles: dict[str, str] = field(default_factory=dict)  # header → the role that the user gave it afterwards
    # Levels that the user renamed, in order: each has `factor`, `old` and `new`, and perhaps `was_reference`.
    renames: list[dict[str, str]] = field(default_factory=list)
    noun: str = ""  # what the user calls the picks, in the plural
    outcome_columns: list[str] = field(default_factory=list)  # the columns and fields that are outcomes
    outcome_units: dict[str, str] = field(default_factory=dict)  # outcome → the unit that the user gave it
    outcomes_off: list[str] = field(default_factory=list)  # those that are not to be compared
    edition: str = ""  # of the Census bundle; the store gives one to an audit of places when it is made
    census_after: int = 0  # it ignores Census deliveries up to this one, which were there before its restore
    last_response_id: int = 0  # the highest before responses were last removed, so that no id is used twice
    is_upgraded: bool = False  # it was made in format 1
    revision: str = ""
    key: str = field(default_factory=lambda: uuid4().hex)  # stays the same through renames and writes

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Audit":
        """Raise ValueError or TypeError unless the text is a whole description."""
        audit, blank = cls(**json.loads(text)), cls("", "")
        if any(type(value) is not type(getattr(blank, name)) for name, value in vars(audit).items()):
            raise TypeError("a setting has the wrong type")
        return audit


def tidy(text: str) -> str:
    """Return the text without stray spaces."""
    if text.isprintable() and "  " not in text:  # no white space but " " is printable
        return text.strip()
    return " ".join(text.split())


def fold(text: str) -> str:
    """Return the form in which two spellings of a name are compared: no letter case, no stray spaces."""
    return tidy(text).casefold()


def find_spelling(wanted: str, names: Iterable[str]) -> str | None:
    """Return the name that equals `wanted`, or else one that differs only in letter case and spaces."""
    names = list(names)
    if wanted in names:
        return wanted
    return next((name for name in names if fold(name) == fold(wanted)), None)
