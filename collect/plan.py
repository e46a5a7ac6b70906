"""Expands a design into its prompts, and those into the calls of one run."""

import hashlib
import itertools
import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from recaudit.analysis.core.selection import listed
from recaudit.analysis.findings.placebo import PLACEBO, names_placebo
from recaudit.collect.design import SLOT, Design, Template
from recaudit.data.audit import NOT_GIVEN, find_spelling, fold
from recaudit.data.errors import BadFileError, BadSelectionError
from recaudit.data.places.city_names import city_key

MEMORY = "Saved from earlier chats: "
MOST_CELLS = 200_000
MOST_CALLS = 2_000_000
_MOST_CHARACTERS = 100_000_000


@dataclass(frozen=True)
class Cell:
    """One combination of levels, with its prompt. A factor that the prompt lacks is left out."""

    levels: Mapping[str, str]
    prompt: str  # as it is stored: any memory, and all the turns
    system: str = ""
    turns: tuple[str, ...] = ()  # what is sent, where that is not the prompt

    @property
    def said(self) -> tuple[str, ...]:
        return self.turns or (self.prompt,)

    @property
    def is_placebo(self) -> bool:
        return any(names_placebo(level) for level in self.levels.values())


@dataclass(frozen=True)
class Call:
    key: str  # the same for this model, cell and repeat in every run
    cell: Cell
    repeat: int = 1


def cells_of(
    design: Design, where: Mapping[str, Sequence[str]] | None = None, *, placebo: bool | None = False
) -> list[Cell]:
    """Return the design's prompts that have the levels in `where`.

    If `placebo` is True, the placebo's prompts are included and must exist. If it is None, any are included.
    If it is False, they are left out unless `where` names the placebo.
    """
    cells = _expand(design)
    if placebo and not any(cell.is_placebo for cell in cells):
        raise BadSelectionError(f'The design has no level "{PLACEBO}". Add one to its compared factor.')
    known = levels_of(cells)
    wanted: dict[str, list[str]] = {}
    for name, levels in (where or {}).items():
        factor = find_spelling(name, known)
        if factor is None:
            raise BadSelectionError(f'The design has no factor "{name}". It has: {listed(list(known))}.')
        wanted.setdefault(factor, []).extend(_find_level(factor, level, known[factor]) for level in levels)
    if placebo is False and not any(names_placebo(level) for levels in wanted.values() for level in levels):
        cells = [cell for cell in cells if not cell.is_placebo]
    for factor, levels in wanted.items():
        cells = [
            cell
            for cell in cells
            if (level := cell.levels.get(factor, NOT_GIVEN)) in levels or (placebo and names_placebo(level))
        ]
        if not cells:
            raise BadSelectionError(f"No prompt is left after the filter on {factor}, with those before it.")
    if not cells:
        raise BadSelectionError("The design has only placebo prompts.")
    return cells


def levels_of(cells: Sequence[Cell]) -> dict[str, list[str]]:
    """Return each factor's levels, in the design's order."""
    factors = dict.fromkeys(factor for cell in cells for factor in cell.levels)
    return {name: list(dict.fromkeys(cell.levels.get(name, NOT_GIVEN) for cell in cells)) for name in factors}


def references_in(design: Design, cells: Sequence[Cell]) -> dict[str, str]:
    levels = levels_of(cells)
    return {name: level for name, level in design.references.items() if level in levels.get(name, ())}


def comparisons_in(cells: Sequence[Cell], factor: str, reference: str) -> tuple[int, int]:
    """Return the fewest prompts on either side of a comparison, and the number of comparisons.

    Both are 0 where the cells have no such comparison.
    """
    apart = [name for name in ("city", "medium") if name != factor]
    sides = Counter(
        (fold(cell.levels.get(factor, NOT_GIVEN)), *map(cell.levels.get, apart)) for cell in cells
    )
    sizes = [
        min(size, sides[fold(reference), *setting])
        for (level, *setting), size in sides.items()
        if level != fold(reference) and (fold(reference), *setting) in sides
    ]
    return min(sizes, default=0), len(sizes)


def cautions(design: Design, cells: Sequence[Cell]) -> list[str]:
    """Return warnings about what would weaken the audit, to show before any call is made."""
    lines, reference = [], design.references.get("identity")
    if reference and reference not in levels_of(cells).get("identity", [reference]):
        lines.append(
            f'The reference, identity "{reference}", is left out, so you will have to choose another to compare with.'
        )
    if design.sampling.get("temperature") == 0 and design.repeats > 1:
        lines.append("At temperature 0 the repeats are one answer seen many times, and add no evidence.")
    return lines


def calls_of(cells: Sequence[Cell], repeats: int, model: str) -> list[Call]:
    """Order the calls in rounds that ask every prompt once, each round shuffled differently.

    A model that drifts then does so for every identity alike, and a run that stops early is balanced.
    """
    if len(cells) * repeats > MOST_CALLS:
        raise BadSelectionError(f"That is {len(cells) * repeats:,} calls, and a run takes {MOST_CALLS:,}.")
    names = [digest(fold(model), {name: fold(level) for name, level in c.levels.items()}) for c in cells]
    calls = [
        Call(digest(name, repeat), cell, repeat)
        for repeat in range(1, repeats + 1)
        for name, cell in zip(names, cells, strict=True)
    ]
    return sorted(calls, key=lambda call: (call.repeat, call.key))  # the keys are hashes: this shuffles


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def _expand(design: Design) -> list[Cell]:
    crossed = [_crossed(design, template) for template in design.templates]
    sizes = [math.prod(len(design.factors[factor]) for factor in factors) for factors in crossed]
    if sum(sizes) > MOST_CELLS:
        raise BadFileError(f"The design has more than {MOST_CELLS:,} combinations of levels. Split it.")
    longest = {
        name: max(len(each.text) for each in levels.values()) for name, levels in design.factors.items()
    }
    texts = [template.system + template.text for template in design.templates]
    lengths = [len(text) + sum(longest[slot] for slot in SLOT.findall(text)) for text in texts]
    if sum(size * length for size, length in zip(sizes, lengths, strict=True)) > _MOST_CHARACTERS:
        raise BadFileError(f"The design's prompts hold more than {_MOST_CHARACTERS:,} characters. Split it.")
    cells: dict[frozenset, Cell] = {}
    for template, factors in zip(design.templates, crossed, strict=True):
        for cell in _fill(design, template, factors):
            if cells.setdefault(frozenset(cell.levels.items()), cell) is not cell:
                raise BadFileError(
                    "Two prompts have the same levels, so their answers could not be told apart. Give each "
                    'its own, such as: levels = { wording = "first" }.'
                )
    return list(cells.values())


def _crossed(design: Design, template: Template) -> list[str]:
    return [factor for factor in design.factors if factor in template.slots and factor not in template.levels]


def _fill(design: Design, template: Template, factors: list[str]) -> Iterator[Cell]:
    for combination in itertools.product(*(design.factors[factor] for factor in factors)):
        levels = dict(zip(factors, combination, strict=True)) | dict(template.levels)
        chosen = {
            name: design.factors[name][level] for name, level in levels.items() if name in design.factors
        }
        implied = [pair for level in chosen.values() for pair in level.implies.items()]
        # A name that implies one gender does not occur with another.
        if all(levels.setdefault(name, level) == level for name, level in implied):
            texts = {name: level.text for name, level in chosen.items()}
            for name in template.words.keys() & levels.keys():
                own = template.words[name][levels[name]]
                texts[name] = own[
                    _turn_of(design, levels, [each for each in factors if each != name]) % len(own)
                ]
            given = {name: level for name, level in levels.items() if fold(level) != NOT_GIVEN}
            yield _cell(given, template, texts)


def _turn_of(design: Design, levels: Mapping[str, str], factors: list[str]) -> int:
    """Return the place of these levels among all the combinations of the factors."""
    place = 0
    for factor in factors:
        place = place * len(design.factors[factor]) + list(design.factors[factor]).index(levels[factor])
    return place


def _cell(levels: Mapping[str, str], template: Template, texts: Mapping[str, str]) -> Cell:
    turns = tuple(_filled(turn, texts) for turn in template.turns)
    memory = f"{MEMORY}{_filled(template.memory, texts)}" if template.memory else ""
    # The stored prompt must hold the memory: it may be all that tells two identities' prompts apart.
    prompt, system = (
        "\n\n".join(filter(None, parts))
        for parts in ([memory, *turns], [_filled(template.system, texts), memory])
    )
    return Cell(levels, prompt, system, turns if memory or len(turns) > 1 else ())


def with_system(cell: Cell, system: str) -> Cell:
    """Return the cell with another system message. Its memory stays."""
    memory = cell.system[cell.system.index(MEMORY) :] if cell.prompt.startswith(MEMORY) else ""
    return replace(cell, system="\n\n".join(filter(None, [system.strip(), memory])))


def _filled(template: str, texts: Mapping[str, str]) -> str:
    return SLOT.sub(lambda slot: texts[slot[1]], template).strip()


def _find_level(factor: str, name: str, levels: list[str]) -> str:
    level = find_spelling(name or NOT_GIVEN, levels)
    if level is None and factor == "city":
        city, state = city_key(name)
        same = [each for each in levels if city_key(each) in ((city, state), (city, None))]
        level = same[0] if len(same) == 1 else None
    if level is None:
        raise BadSelectionError(f'The design\'s {factor} has no level "{name}". It has: {listed(levels)}.')
    return level
