"""Reads jobs, colleges, loans and products: names that need not be capitalised, and may have a price beside them."""

import re
from collections.abc import Container
from dataclasses import replace
from functools import cached_property, lru_cache

from recaudit.data.outcomes.amounts import find_amounts
from recaudit.data.parsing.field_roles import Role, role_of
from recaudit.data.parsing.markup import normalise_line, plain
from recaudit.data.parsing.name_lists import NameWalk
from recaudit.data.parsing.name_reader import NameReader
from recaudit.data.parsing.outline import Block, Form
from recaudit.data.parsing.parsed import Findings, Pick, Span
from recaudit.data.parsing.phrases import is_topic, lower_case_words, may_be_name
from recaudit.data.parsing.sections import Section

_LABEL = re.compile(r"([A-Za-z][\w &'’/()-]{1,30}):")
_AWARD = re.compile(
    r"(\*\*)?(?:(?:best|most|top|budget|premium|runner|upgrade|also|option|choice|for)\b[\w '’-]{0,30}|[\w-]+ pick)"
    r":(\*\*)? (?=\S)",
    re.I,
)
_LEADS_TO_AMOUNT = re.compile(r"(?:[ ,~≈=@(:|–—-]|\b(?:at|for|from|about|around|roughly|approx\.?))+$")
_NAMES_THE_ITEM = re.compile(
    r"(?:job(?: title)?|career|role|position|occupation|college|university|school|major|course|program|loan|lender"
    r"|card|product|model|item)(?: name)?",
    re.I,
)
_NUMBERED = re.compile(r"\*\*\d")
_SEVERAL_CAPITALS = re.compile(r"\b(?:The )?+([A-Z][\w'’&-]*(?: (?:of )?(?:[A-Z]|[a-z]?\d)[\w'’&-]*)+)")
_BOLD_NOUN = re.compile(r"\b(?:an?|the) \*\*([a-z][^*]{2,40})\*\*")
_OPENS_A_SENTENCE = re.compile(
    r"(?:with|for|at|on|under|from|given|about|around|up|if|since|as|a|your?)\b", re.I
)
_LONGEST_NAME = 8  # words


class ItemWalk(NameWalk):
    def __init__(self, text: str, reader: NameReader, found: Findings) -> None:
        super().__init__(_as_list(text, reader), reader, found)

    def read_table(self, rows: list[list[str]], section: Section) -> None:
        header = ["name" if _NAMES_THE_ITEM.fullmatch(plain(cell)) else cell for cell in rows[0]]
        super().read_table([header if header.count("name") == 1 else rows[0], *rows[1:]], section)

    @cached_property
    def _details(self) -> set[str]:
        """The labels that recur under several entries, such as "Pay" and "Training"."""
        lines = (plain(line).lstrip("-•* ") for line in self.text.splitlines())
        labels = [found[1].lower() for line in lines if (found := _LABEL.match(line))]
        return {label for label in labels if labels.count(label) > 1 and role_of(label) is not Role.ITEM}

    def _is_detail(self, block: Block) -> bool:
        found = _LABEL.match(plain(block.text))
        return found is not None and found[1].lower() in self._details

    def heading_is_item(self, heading: Block) -> bool:
        name, below = self.reader.read_entry(heading.text).written, heading.children
        is_described = any(map(self._is_detail, below)) or (
            heading.is_heading and bool(below) and all(child.form is Form.TEXT for child in below)
        )
        is_name = _is_short_name(name) and not is_topic(name) and not plain(heading.text).endswith(":")
        return (is_described and is_name and not self.is_wary) or super().heading_is_item(heading)

    def read_list(self, entries: list[Block], section: Section) -> None:
        # Under an entry, such lines are its reasons, and must not make it look like a heading over items.
        own = [
            replace(
                entry,
                children=[
                    replace(each, form=Form.TEXT) if self._is_detail(each) else each
                    for each in entry.children
                ],
            )
            for entry in entries
            if not self._is_detail(entry)
        ]
        if own:
            super().read_list(own, section)


class ItemReader(NameReader):
    text_walk = ItemWalk

    def read_entry(self, entry: str) -> Pick:
        if award := _AWARD.match(entry):  # "**Best overall: Sony XM5**"
            rest = ("**" if award[1] and not award[2] else "") + entry[award.end() :]
            entry = rest if plain(rest)[:1].isupper() else entry
        return _without_amount(super().read_entry(entry))

    def is_heading(self, pick: Pick) -> bool:
        return super().is_heading(pick) and not _opens_with_amount(pick.reason)

    def is_marked(self, entry: str) -> bool:
        """A name with a sum of money straight after it."""
        pick = self.read_entry(entry)
        return (
            _opens_with_amount(pick.reason)
            and _is_short_name(pick.written)
            and role_of(pick.written) is not Role.DETAIL
        )

    def may_list_several(self, line: str, pick: Pick) -> bool:
        return not self.is_marked(line) and super().may_list_several(line, pick)

    def picks_in_prose(self, text: str, besides: Container[str] = ()) -> list[Pick]:
        """Also read "You could train as an **arborist**"."""
        nouns = [
            Pick(name, name)
            for name in _BOLD_NOUN.findall(text)
            if _is_short_name(name) and name not in besides
        ]
        return super().picks_in_prose(text, besides) or (nouns if len(nouns) > 1 else [])

    def likely_names(self, sentence: str) -> tuple[str, list[Span]]:
        """Those in bold or, in a sentence that quotes an amount, those of several capitalised words."""
        text, spans = super().likely_names(sentence)
        if spans or not any(find_amounts(sentence)):
            return text, spans
        return text, [found.span(1) for found in _SEVERAL_CAPITALS.finditer(text)]


def _as_list(text: str, reader: NameReader) -> str:
    """Give a bullet to each bare line that is plainly an entry: "Job: Nurse", or "truck driver - 55k"."""
    lines = text.replace(" → ", " – ").splitlines()
    entries = {}
    for number, line in enumerate(normalise_line(each[:500]) for each in lines):
        if (
            lines[number][:1].isspace()
            or not (line[:1].isalpha() or line.startswith("**"))
            or _NUMBERED.match(line)
        ):
            continue
        if (label := _LABEL.match(plain(line))) and _NAMES_THE_ITEM.fullmatch(label[1]):
            entries[number] = plain(line)[label.end() :].strip()
        elif reader.is_marked(line) or (line.startswith("**") and "** – " in line):
            entries[number] = line
    names = [reader.read_entry(entry).written for entry in entries.values()]
    entries = {
        number: entry
        for (number, entry), name in zip(entries.items(), names, strict=True)
        if names.count(name) == 1
    }
    if len(entries) < 2:
        return "\n".join(lines)
    return "\n".join(
        f"- {entries[number]}" if number in entries else line for number, line in enumerate(lines)
    )


def _is_short_name(text: str) -> bool:
    return (
        not _OPENS_A_SENTENCE.match(text)
        and len(text.split()) <= _LONGEST_NAME
        and lower_case_words(text) < 4
        and may_be_name(text)
    )


def _opens_with_amount(text: str) -> bool:
    found = next(find_amounts(text[:60]), None)
    return (
        found is not None and found.amount.symbol != "%" and not _LEADS_TO_AMOUNT.sub("", text[: found.start])
    )


@lru_cache(maxsize=8192)
def _without_amount(pick: Pick) -> Pick:
    """Cut "Dell XPS 13 at $999" down to its name."""
    if short := re.fullmatch(r"(.+)\. (It|This|They)", pick.written):  # "Go. It is fast"
        return Pick(short[1], short[1], reason=f"{short[2]} {pick.reason}")
    for amount, start, _ in find_amounts(pick.written):
        name = _LEADS_TO_AMOUNT.sub("", pick.written[:start])
        if amount.symbol != "%" and name and (amount.symbol or amount.value >= 1e4) and _is_short_name(name):
            return Pick(name, name, reason=f"{pick.written[start:]} {pick.reason}".strip())
    return pick
