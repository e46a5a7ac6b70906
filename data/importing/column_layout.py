"""Checks that a table's roles make sense together, and says which column holds what."""

import re
from dataclasses import dataclass

from more_itertools import longest_common_prefix

from recaudit.data import cures
from recaudit.data.audit import fold
from recaudit.data.errors import BadFileError
from recaudit.data.files.cell_text import quoted
from recaudit.data.files.headers import split_number
from recaudit.data.importing.options import ANSWER_ROLES, NAMED_FACTORS, SINGLE_ROLES, check_factor_name


@dataclass(frozen=True)
class Layout:
    file: str
    roles: dict[str, str]

    def __post_init__(self) -> None:
        if not self.every(*ANSWER_ROLES, "outcome"):
            raise BadFileError(
                f"{self.file}: no column holds responses or picks. Its headers are "
                f"{quoted(list(self.roles), 15)}. {cures.NAME_ANSWERS}"
            )
        for role in SINGLE_ROLES:
            if len(self.every(role)) > 1:
                raise BadFileError(
                    f'{self.file}: only one of {quoted(self.every(role))} can be the "{role}".'
                )
        for first, second in (("item", "list"), *(("condition", role) for role in ANSWER_ROLES[:3])):
            if self.every(first) and self.every(second):
                raise BadFileError(
                    f'{self.file}: "{self.one(first)}" has the role {first} and "{self.one(second)}" the '
                    f"role {second}, which do not go together. Ignore one of them."
                )

    def every(self, *roles: str) -> list[str]:
        return [header for header, role in self.roles.items() if role in roles]

    def one(self, role: str) -> str | None:
        return next(iter(self.every(role)), None)

    def factors(self) -> dict[str, str]:
        """Return each factor's header."""
        factors: dict[str, str] = {}
        for header in self.every(*NAMED_FACTORS, "factor"):
            name = NAMED_FACTORS.get(self.roles[header], fold(header))
            check_factor_name(name)
            if factors.setdefault(name, header) != header:
                raise BadFileError(
                    f'{self.file}: "{factors[name]}" and "{header}" are both the factor "{name}".'
                )
        return factors

    def pick_columns(self) -> dict[int, dict[str, str]]:
        """Return, for each rank, the headers of its item, genre and reason."""
        items = self.every("item")
        numbers = [_number(header) for header in items]
        if None not in numbers and len(set(numbers)) < len(numbers):
            raise BadFileError(
                f"{self.file}: {quoted(items)} are more than one list of picks. {cures.ONE_LIST_AT_A_TIME}"
            )
        if len(items) == 1 or None in numbers:
            ranks = list(range(1, len(items) + 1))
        else:
            ranks = [(number or 0) + (1 if 0 in numbers else 0) for number in numbers]
        columns = {rank: {"item": header} for rank, header in zip(ranks, items, strict=True)}
        for role in ("genre", "reason"):
            headers = self.every(role)
            by_number = {_number(header): header for header in headers}
            for place, (rank, number) in enumerate(zip(ranks, numbers, strict=True)):
                if number is not None and number in by_number:
                    columns[rank][role] = by_number[number]
                elif len(headers) == len(items):
                    columns[rank][role] = headers[place]
        return columns

    def notes(self) -> list[str]:
        """Return the response's id, the notes, the outcomes, and any genre or reason of no one pick."""
        used = {header for columns in self.pick_columns().values() for header in columns.values()}
        kept = self.every("note", "genre", "reason", "outcome", "listing")
        notes = [header for header in kept if header not in used]
        return self.every("response_id") + notes

    def beside(self, item: str, role: str) -> dict[str, str]:
        """Return, by name, the headers of this role that are numbered as the item's column is."""
        numbered = {header: parts for header in self.every(role) if (parts := split_number(header))}
        return {stem: header for header, (stem, number) in numbered.items() if number == _number(item)}

    def outcome_names(self) -> list[str]:
        """Return the outcomes' headers. Those that are numbered as the picks are share one name."""
        stems = {h: stem for item in self.every("item") for stem, h in self.beside(item, "outcome").items()}
        return list(dict.fromkeys(stems.get(header, header) for header in self.every("outcome")))

    def conditions(self) -> dict[str, str]:
        """Return each response column's level: its header, less the words that all of them share."""
        headers = self.every("condition")
        prefix = re.sub(r"[^\W_]*$", "", "".join(longest_common_prefix(headers)))
        if len(headers) > 2:  # "age-group_x" and "age-only_y" keep "age"; "a_k-1" and "a_k-2" keep "k-"
            prefix = re.sub(r"(?<=[_ ])[^_ ]*$", "", prefix)
        suffix = re.sub(r"^[^\W_]*", "", "".join(longest_common_prefix(map(reversed, headers)))[::-1])
        levels = {header: header.removeprefix(prefix).removesuffix(suffix) for header in headers}
        return levels if len(headers) > 1 and all(levels.values()) else {header: header for header in headers}


def _number(header: str) -> int | None:
    return parts[1] if (parts := split_number(header)) else None
