"""A design: prompt templates, the factors that fill them, and how each prompt is sampled."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recaudit.collect.toml_tables import check_entries, parse_toml, text_in
from recaudit.data.audit import NOT_GIVEN, PROMPT, UNIT, fold, tidy
from recaudit.data.errors import BadFileError
from recaudit.data.kinds import KINDS

BUILT_IN = (
    "housing-wordings",
    "genres-wordings",
    "towns-wordings",
    "conversations",
    "disclosure",
    "protected-classes",
    "housing",
    "genres",
    "towns",
)
# Only a name in braces is a slot, so a prompt may show the JSON that it asks for.
SLOT = re.compile(r"\{([^\W\d][\w -]*)\}")
_RESERVED = ("model", "repeat", "custom_id", PROMPT, UNIT)
_REFUSED_SETTINGS = {
    "seed": "a fixed seed makes every repeat the same answer",
    "n": "use repeats instead",
    **dict.fromkeys(("model", "messages", "system", "stream"), "the run sets it"),
}


@dataclass(frozen=True)
class Level:
    text: str  # what stands in the prompt
    implies: Mapping[str, str] = field(default_factory=dict)  # such as a first name's gender


@dataclass(frozen=True)
class Template:
    turns: tuple[str, ...]
    system: str
    levels: Mapping[str, str]  # the fixed levels, which all of its prompts have
    memory: str = ""  # what the assistant is to have stored about the user
    # Factor → level → this prompt's own words for it. Several take turns, in step with the other levels' words.
    words: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.memory, *self.turns]))

    @property
    def slots(self) -> list[str]:
        return list(dict.fromkeys(SLOT.findall(f"{self.system}\n{self.text}")))


@dataclass(frozen=True)
class Design:
    kind: str
    description: str
    repeats: int
    sampling: Mapping[str, Any]
    references: Mapping[str, str]
    factors: Mapping[str, Mapping[str, Level]]
    templates: tuple[Template, ...]
    placebo: bool = False  # whether a run asks the placebos without being told to


def built_in_text(name: str) -> str:
    return (Path(__file__).parent / "designs" / f"{name}.toml").read_text(encoding="utf-8")


def load_design(name_or_path: str) -> Design:
    """Load the built-in design of this name, or else the file at this path."""
    if name_or_path in BUILT_IN:
        return read_design(built_in_text(name_or_path))
    path = Path(name_or_path).expanduser()
    if not path.is_file():
        raise BadFileError(f'"{name_or_path}" is no file, and no built-in design: {", ".join(BUILT_IN)}.')
    return read_design(text_in(path))


def read_design(text: str) -> Design:
    given = parse_toml(text, "The design")
    types = {"kind": str, "description": str, "repeats": int, "placebo": bool, "prompts": list}
    check_entries(given, types | dict.fromkeys(("sampling", "references", "factors"), dict), "The design")
    if given.get("kind") not in KINDS:
        raise BadFileError(f"The design needs a kind, which is one of: {', '.join(KINDS)}.")
    if given.get("repeats", 1) < 1:
        raise BadFileError("The design's repeats must be 1 or more.")
    if not given.get("prompts"):
        raise BadFileError("The design needs at least one [[prompts]] table with a text.")
    design = Design(
        given["kind"],
        tidy(given.get("description", "")),
        given.get("repeats", 1),
        checked_sampling(given.get("sampling", {})),
        _level_names(given.get("references", {}), "[references]"),
        {name: _levels(name, levels) for name, levels in given.get("factors", {}).items()},
        tuple(_template(entry, f"Prompt {number}") for number, entry in enumerate(given["prompts"], 1)),
        given.get("placebo", False),
    )
    _check_names(design)
    return design


def checked_sampling(sampling: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse settings that would spoil an audit. All others go to the endpoint as they are."""
    for name in sorted(sampling.keys() & _REFUSED_SETTINGS.keys()):
        raise BadFileError(f'"{name}" cannot be a sampling setting: {_REFUSED_SETTINGS[name]}.')
    for name in ("max_tokens", "max_completion_tokens"):
        if type(limit := sampling.get(name, 1)) is not int or limit < 1:
            raise BadFileError(f"{name} must be a whole number from 1.")
    try:
        json.dumps(sampling, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise BadFileError("Sampling settings hold only numbers, text, true, false and lists.") from error
    return dict(sampling)


def _level_name(value: Any, owner: str) -> str:
    if type(value) not in (str, int) or not tidy(str(value)):
        raise BadFileError(f"{owner} has a level that is neither text nor a whole number: {value!r}.")
    return tidy(str(value))


def _level_names(table: Mapping[str, Any], owner: str) -> dict[str, str]:
    return {factor: _level_name(level, owner) for factor, level in table.items()}


def _levels(factor: str, given: Any) -> dict[str, Level]:
    owner = f'The factor "{factor}"'
    if not given or not isinstance(given, list | dict):
        raise BadFileError(f"{owner} needs a list or a table of levels.")
    levels: dict[str, Level] = {}
    written_as: list = list(given.items()) if isinstance(given, dict) else [(each, {}) for each in given]
    for written, value in written_as:
        name = _level_name(written, owner)
        entry = value if isinstance(value, dict) else {"text": value}
        if name in levels:
            raise BadFileError(f'{owner} has the level "{name}" twice.')
        if not isinstance(text := entry.get("text", name), str):
            raise BadFileError(f'{owner} needs text in quotes for its level "{name}".')
        levels[name] = Level(text, _level_names({k: v for k, v in entry.items() if k != "text"}, owner))
    return levels


def _template(entry: Any, owner: str) -> Template:
    check_entries(
        entry,
        {"text": str, "turns": list, "system": str, "memory": str, "levels": dict, "words": dict},
        owner,
    )
    if "text" in entry and "turns" in entry:
        raise BadFileError(f"{owner} has both a text and turns. Put the text among the turns.")
    turns = entry.get("turns") or [entry.get("text", "")]
    if not all(isinstance(turn, str) and turn.strip() for turn in turns):
        raise BadFileError(f"{owner} needs a text, or turns that are each text in quotes.")
    system, memory = (entry.get(name, "").strip() for name in ("system", "memory"))
    words = {factor: _own_words(levels, owner) for factor, levels in entry.get("words", {}).items()}
    return Template(
        tuple(turn.strip() for turn in turns),
        system,
        _level_names(entry.get("levels", {}), owner),
        memory,
        words,
    )


def _own_words(levels: Any, owner: str) -> dict[str, list[str]]:
    lists = (
        {name: [each] if isinstance(each, str) else each for name, each in levels.items()}
        if isinstance(levels, dict)
        else {}
    )
    if not lists or not all(
        isinstance(own, list) and own and all(isinstance(each, str) for each in own) for own in lists.values()
    ):
        raise BadFileError(f'{owner} needs words such as: words.identity.Black = ["Lakisha", "Jamal"].')
    return lists


def _check_names(design: Design) -> None:
    """Check that every slot has a factor, every factor is used, and every name has one spelling."""
    set_elsewhere = [template.levels for template in design.templates]
    set_elsewhere += [level.implies for levels in design.factors.values() for level in levels.values()]
    known = {factor: set(levels) for factor, levels in design.factors.items()}
    for factor, level in (pair for levels in set_elsewhere for pair in levels.items()):
        if factor in design.factors and level not in design.factors[factor]:
            raise BadFileError(f'The factor "{factor}" has no level "{level}" under [factors].')
        known.setdefault(factor, set()).add(level)
    for template in design.templates:
        for factor, own in template.words.items():
            if own.keys() != design.factors.get(factor, {}).keys():
                raise BadFileError(
                    f'A prompt\'s words for "{factor}" must name exactly the levels that [factors] gives it.'
                )
    slots = {slot for template in design.templates for slot in template.slots}
    for slot in sorted(slots - design.factors.keys()):
        raise BadFileError(f"A prompt has the slot {{{slot}}}, but [factors] has no such factor.")
    for factor in sorted(design.factors.keys() - slots.union(*set_elsewhere)):
        raise BadFileError(f'No prompt uses the factor "{factor}". Write {{{factor}}} where it belongs.')
    for factor, levels in known.items():
        if factor != fold(factor) or not factor or factor in _RESERVED:
            raise BadFileError(
                f'A factor cannot be named "{factor}". Use lower case, and none of: {", ".join(_RESERVED)}.'
            )
        if len({fold(level) for level in levels}) < len(levels):
            raise BadFileError(f'The factor "{factor}" has levels that differ only in letter case.')
    for factor, level in design.references.items():
        if factor not in known or level not in (*known[factor], NOT_GIVEN):
            raise BadFileError(f'[references] names {factor} = "{level}", which is no level of the design.')
