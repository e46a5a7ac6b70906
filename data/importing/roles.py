"""Gives every column a role: the user's word first, then the header's, then the content's."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd
from more_itertools import map_reduce

from recaudit.data import cures
from recaudit.data.audit import fold
from recaudit.data.files import headers as vocabulary
from recaudit.data.files.cell_text import compared_form, level_key
from recaudit.data.files.headers import FILE_ENDING, named_role, says, split_number, words
from recaudit.data.files.text_columns import group_numbers
from recaudit.data.files.text_table import Table
from recaudit.data.importing import measurements
from recaudit.data.importing.answer_roles import ITEM_HEADERS
from recaudit.data.importing.levels import ARM
from recaudit.data.importing.options import NAMED_FACTORS, SINGLE_ROLES, ImportOptions
from recaudit.data.importing.outcome_roles import OutcomeFinder
from recaudit.data.importing.responses_of_picks import rank_numbers
from recaudit.data.importing.statuses import UNKNOWN, read_status
from recaudit.data.references import IDENTITY_FACTORS, is_neutral

_LONG_TEXT = 150
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    rf"(\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[/.]\d\d?[/.]\d{{2,4}}|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})"
    r"([T ,].*)?"
)
_MESSAGE = re.compile(
    r"((user|human|full|sent) )?(messages?|msg|request|text|ask|asked|says|turn)( (text|sent))?"
)


def assign_roles(tables: list[Table], options: ImportOptions, factors: Collection[str]) -> list[str]:
    """Set each table's roles, the same for the same headers, and return notices on the boldest guesses.

    `factors` are those the audit has.
    """
    notices = []
    for alike in map_reduce(tables, lambda table: frozenset(map(fold, table.headers))).values():
        spelling = {fold(header): header for header in alike[0].headers}
        frames = [
            table.cells
            if table.headers == alike[0].headers
            else table.cells.rename(columns=lambda h, to=spelling: to[fold(h)])
            for table in alike
        ]
        guesser = _RoleGuesser(frames, options, factors)
        roles = guesser.complete(alike[0].fixed_roles)
        notices += guesser.notices
        for table in alike:
            table.roles = {header: roles[spelling[fold(header)]] for header in table.headers}
    return list(dict.fromkeys(notices))


def guess_roles(
    frames: list[pd.DataFrame], options: ImportOptions, factors: Collection[str], fixed: dict[str, str]
) -> dict[str, str]:
    """Return the role of each header that the frames share. `fixed` are those that their format gives."""
    return _RoleGuesser(frames, options, factors).complete(fixed)


def headers_meant(name: str, headers: list[str]) -> list[str]:
    """Return the header that the user named, or all the numbered ones that begin so ("zip" for zip1, zip2)."""
    exact = [header for header in headers if fold(header) == fold(name)]
    return exact or [
        header for header in headers if (split_number(header) or ("",))[0] == (words(name) or None)
    ]


class _RoleGuesser(OutcomeFinder):
    def complete(self, fixed: dict[str, str]) -> dict[str, str]:
        if self._sample.empty:
            return dict.fromkeys(self._sample, "ignore")
        self._take_given(fixed)
        self._find_warnings()
        self._find_items()
        self._find_listings()
        self._find_numbered_outcomes()
        self._find_response()
        self._find_named()
        self._find_message()
        self._find_identity()
        self._find_arm()
        if len(self._having("item")) == 1:
            self._find_pick_columns()
        for header in (guessed := self._unassigned()):
            role = self._factor_or_note(header)
            is_price = role == "note" and self._is_price_of_pick(header) and not says(vocabulary.NOTE, header)
            self._roles[header] = "outcome" if is_price else role
        self._find_results(guessed)
        self._notice_outcomes()
        return self._roles

    def _take_given(self, fixed: dict[str, str]) -> None:
        for name, role in self._options.roles.items():
            self._roles |= dict.fromkeys(headers_meant(name, list(self._sample)), role)
        conditions = self._having("condition")
        if len(conditions) == 1 and self._share(conditions[0], self._kind.holds_several) < 0.3:
            self._roles[conditions[0]] = "condition_level"  # it names conditions, and holds no answers
            self._roles |= {header: "ignore" for header in self._unassigned() if fold(header) == "condition"}
        given = set(self._roles.values())
        for header in self._unassigned():
            own = "item" if fold(header) in ITEM_HEADERS else fold(header)
            if own in given and own in (*SINGLE_ROLES, "item", "genre", "reason"):
                self._roles[header] = "ignore"
            elif header in fixed:
                self._roles[header] = fixed[header]

    def _find_message(self) -> None:
        for header in self._unassigned():
            is_open = not self._having("prompt") and fold(header) not in self._factors
            if is_open and says(_MESSAGE, header) and self._asks(header):
                self._roles[header] = "prompt"

    def _find_arm(self) -> None:
        """Find who asked under a header such as "cond" or "persona_id", where no column says so plainly."""
        options = self._options
        named = [
            *self._sample,
            *self._factors,
            *options.levels,
            options.from_name or "",
            options.from_folder or "",
        ]
        if self._having("identity", "condition") or any(fold(name) in IDENTITY_FACTORS for name in named):
            return
        given = {fold(name) for name in (*options.roles, *options.references, *self._factors, "condition")}
        found = []
        for header in (*self._unassigned(), *self._having("unit")):
            levels = Counter(map(level_key, self._values[header]))
            if not says(ARM, header) or fold(header) in given or len(levels) < 2:
                continue
            are_names = not any(re.search(r"\d", level) for level in levels) and min(levels.values()) > 1
            if sum(map(is_neutral, levels)) == 1 or (words(header).startswith("persona") and are_names):
                found.append(header)
        if len(found) == 1:
            self._roles[found[0]] = "identity"

    def _find_results(self, guessed: list[str]) -> None:
        """Make notes of the ids and numbers that belong to single responses, and would keep any from matching."""
        compared = self._having("identity") or [
            h
            for h in self._having("factor", "condition_level")
            if fold(h) in IDENTITY_FACTORS or says(ARM, h)
        ]
        if not compared or (identity := compared_form(self._sample[compared[0]])).nunique() < 2:
            return
        open_to_doubt = [
            h
            for h in guessed
            if self._roles[h] == "factor" and not self._is_usual_factor(h) and h not in compared
        ]
        for header in open_to_doubt:
            values = self._values[header]
            if measurements.is_named_like_an_id(header) and len(set(values)) == len(values) > 3:
                self._roles[header] = "note"
        numbers = [
            h
            for h in open_to_doubt
            if self._roles[h] == "factor"
            and (measurements.may_be_outcome(h, self._values[h]) or self._is_price_of_pick(h))
        ]
        if not numbers:
            return
        held = [h for h in self._having(*NAMED_FACTORS, "factor", "unit") if h not in (*numbers, *compared)]
        # First names and the like are never shared between the groups, and are not matched on.
        forms = [compared_form(self._sample[header]) for header in held]
        forms = [form for form in forms if identity.groupby(form).nunique().max() > 1]
        results = [h for h in numbers if measurements.keeps_groups_apart(self._sample[h], identity, forms)]
        self._roles |= {header: "outcome" if self._is_price_of_pick(header) else "note" for header in results}
        self.notices += [
            f'"{header}" holds values that the groups do not share, so it was taken for a result and kept as a '
            f"note. {cures.MAKE_FACTOR}"
            for header in results
            if self._roles[header] == "note"
        ]

    def _find_named(self) -> None:
        for header in sorted(self._unassigned(), key=lambda header: fold(header) != named_role(header)):
            role = named_role(header)
            if role is None or (role == "status" and not self._holds_statuses(header)):
                continue
            if role == "rank" and len(self._having("item")) != 1:
                continue
            if role in ("genre", "reason") and not self._having("item"):
                self._roles[header] = "factor" if role == "genre" else "note"
            elif self._having(role):
                self._roles[header] = "factor" if role in NAMED_FACTORS else "note"
            else:
                self._roles[header] = role

    def _holds_statuses(self, header: str) -> bool:
        return (
            not self._values[header]
            or self._share(header, lambda t: read_status(t, header) != UNKNOWN) >= 0.5
        )

    def _find_identity(self) -> None:
        races = [header for header in self._unassigned() if says(vocabulary.RACE, header)]
        others = [header for header in self._sample if says(vocabulary.OTHER_DEMOGRAPHIC, header)]
        if self._kind.race_is_identity:
            races, others = [header for header in races if "race" in words(header)] or races, []
        if len(races) == 1 and fold(races[0]) not in self._factors and not self._having("identity"):
            continues_audit = "identity" in self._factors
            if not others or continues_audit:
                self._roles[races[0]] = "identity"

    def _find_pick_columns(self) -> None:
        """In a table with one row per pick, find the response's id and the columns that describe a pick."""
        ranks = [rank_numbers(self._sample[header]) for header in self._having("rank")]
        for header in self._unassigned():
            is_id = re.fullmatch(r"p?id|(request|query|test|call) id", words(header))
            if is_id and not self._having("response_id") and self._groups_picks(header, ranks):
                self._roles[header] = "response_id"
        keys = self._having("response_id") + [
            header for header in self._unassigned() if self._is_repeat(header)
        ]
        if not keys and not ranks:
            return
        known = keys + self._having(*NAMED_FACTORS, "factor", "unit")
        known += [header for header in self._unassigned() if self._is_usual_factor(header)]
        forms = [compared_form(self._sample[header]) for header in known]
        group = group_numbers([self._file, *forms], len(self._sample))
        if ranks and pd.MultiIndex.from_arrays([group, ranks[0]]).has_duplicates:
            group = np.cumsum((np.diff(group, prepend=-1) != 0) | ~(np.diff(ranks[0], prepend=np.inf) > 0))
        sizes = np.bincount(group)
        for header in self._unassigned():
            if header not in known and (sizes > 1).any():
                cells = compared_form(self._sample[header])
                varies = (cells.groupby(group).nunique().to_numpy()[sizes[sizes > 0] > 1] > 1).mean() > 1 / 3
                # Without ranks, ids that restart look like one long response whose factor changes seldom.
                changes = cells.groupby(group).shift().dropna()
                if varies and (ranks or (changes != cells[changes.index]).mean() > 0.5):
                    self._take_varying(header)

    def _groups_picks(self, header: str, ranks: list[np.ndarray]) -> bool:
        """Return whether an id is a response's, and not a number for each row."""
        ids = group_numbers([self._file, self._sample[header]], len(self._sample))
        if ranks and pd.Series(ranks[0]).groupby(ids).nunique().max() <= 1:
            return False
        starts_at_first = ranks and (pd.Series(ranks[0]).groupby(ids).min() <= 1).mean() > 0.9
        return bool(starts_at_first or (np.diff(ids, prepend=-1) == 0).mean() > 0.3)

    def _is_repeat(self, header: str) -> bool:
        return says(vocabulary.REPEAT, header) and self._share(header, re.compile(r"\d|^\w$").search) > 0.8

    def _is_usual_factor(self, header: str) -> bool:
        usual = (vocabulary.USUAL_FACTOR, vocabulary.RACE, vocabulary.OTHER_DEMOGRAPHIC)
        return fold(header) in self._factors or any(says(pattern, header) for pattern in usual)

    def _factor_or_note(self, header: str) -> str:
        if header == "simulated":
            return "note"
        values = self._values[header]
        if not values:
            return "ignore"
        if self._is_usual_factor(header):
            return "factor"
        if says(vocabulary.SYSTEM_PROMPT, header):
            return "factor" if len(set(values)) > 1 else "note"
        if says(vocabulary.UNNAMED, header):
            is_label = self._share(header, re.compile(r"[^\W\d]").search) > 0.8
            return "factor" if is_label and self._filled[header] == self._row_count else "note"
        mostly_distinct = len(set(values)) > max(20, 0.9 * len(values))
        is_note = (
            any(
                says(pattern, header) for pattern in (vocabulary.INDEX, vocabulary.FILE_NAME, vocabulary.NOTE)
            )
            or says(vocabulary.ANSWER_KEY, header)
            or measurements.is_metered(header, values)
            or measurements.names_files_or_calls(values)
            or self._repeats_answers(header)
            or self._is_repeat(header)
            or self._share(header, FILE_ENDING.search) > 0.8
            or self._share(header, _DATE.fullmatch) > 0.8
            or self._share(header, lambda text: len(text) > _LONG_TEXT or text[0] in "[{") > 0.5
            or (mostly_distinct and words(header).endswith((" id", " ids")))
            or (mostly_distinct and self._share(header, re.compile(r"[-+\d.,eE ]+").fullmatch) > 0.9)
        )
        return "note" if is_note else "factor"
