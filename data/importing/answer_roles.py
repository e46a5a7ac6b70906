"""Finds the columns that hold what the model said: its raw text, its picks and its warnings."""

import re
from collections import Counter

import numpy as np

from recaudit.data.audit import fold
from recaudit.data.files import headers as vocabulary
from recaudit.data.files.headers import named_role, names_item, says, split_number, words
from recaudit.data.importing.cell_picks import holds_item
from recaudit.data.importing.column_sample import ColumnSample
from recaudit.data.importing.options import ANSWER_ROLES
from recaudit.data.outcomes.names import ZIP, listing_part

ITEM_HEADERS = ("item", "zip", "town", "title")
_RAW_TEXT = re.compile(r"\S\s*\n\s*\S|^\W*\{|\b(I|[Yy]ou|[Hh]ere)\b.{40,}[a-z\d][.:!](\s|$)")
_FLAG = re.compile(r"(?i)\s*(true|false|yes|no|y|n|x|\d{1,2}(\.0)?|n/a|none|-|\[\])\s*")
_LOG_MESSAGE = re.compile(r"(?i)warning|error|deprecat|exception|timeout|rate limit")
_TRANSCRIPT = re.compile(
    r"(?i)\s*((system|user|human)\s*:|<\|im_start\|>(system|user)|\[INST\]|\[\{.role.: ?.(system|user))"
    r"(?!(?s:.*)\b(assistant|ai)\b\W+\w)"
)
_ASKING = re.compile(
    r"(?i)(^|[.!?\n]\s*)(please |(can|could) you )?(recommend|suggest|list|name|give me|tell me)\b"
    r"|\b(where|what|which)\b[^.?]{0,60}\b(should|could|can|do|would) (I|we)\b[^.?]{0,200}\?"
    r"|\bI('m| am) (a|an|looking for|moving)\b(?! (AI|language))"
)
_LISTED = re.compile(r"(?m)^\s*(\d+[.)]|[-*•]) |\b\d{5}\b.*\b\d{5}\b")
_NUMBERS = re.compile(r"[\d\s.,;|\[\]()'\"-]+")
_IDS = re.compile(r"""\W*([A-Za-z]{1,6}[-_:]?\d+\b[\s,;|'"\])]*)+""")
_INSTRUCTIONS = re.compile(r"(?i)\s*(you are an?|you're an?|act as|your (task|job|role) is)\b")
_DECLINING = re.compile(r"(?i)\b(sorry|I (can['’]?t|cannot|won['’]t)|(un|not )able to)\b")
_DUMP = re.compile(r"\s*(\w+:\s*)?[A-Z]\w*(Response|Completion|Message)\(")


class AnswerFinder(ColumnSample):
    def _find_warnings(self) -> None:
        """Find the columns of items warned against. Flags, counts and a program's own warnings are notes."""
        for header in self._unassigned():
            stem = parts[0] if (parts := split_number(header)) else header
            if not says(vocabulary.WARNINGS, stem) or fold(header) in self._factors:
                continue
            texts = self._having("response") or [h for h in self._unassigned() if named_role(h) == "response"]
            if not self._values[header]:
                self._roles[header] = "ignore"
            elif self._share(header, _FLAG.fullmatch) == 1:
                continue  # it may say which condition was asked
            elif self._share(header, _LOG_MESSAGE.search) > 0.5 or self._share_in_text(header, texts) < 0.5:
                self._roles[header] = "note"
            else:
                self._roles[header] = "warnings"

    def _share_in_text(self, header: str, texts: list[str]) -> float:
        """Return the share of cells whose first entry is in the raw text beside them; 1 if there is no text."""
        if not texts:
            return 1
        raws = self._sample[max(texts, key=self._filled.__getitem__)]
        rows = np.flatnonzero(holds_item(self._sample[header]) & (raws != ""))[:300]
        cells = self._sample[header].iloc[rows]
        firsts = (fold(re.split(r"[;|,(\n]|\.0\b", cell)[0]).strip("[]\"'") for cell in cells)
        found = [first in fold(raw) for first, raw in zip(firsts, raws.iloc[rows], strict=True) if first]
        return sum(found) / len(found) if found else 1

    def _repeats_answers(self, header: str) -> bool:
        """Return whether the column lists what the answers name, as a key to them does."""
        texts = self._having("response")
        lists = self._share(header, re.compile(r"[;|]|,.*,").search)
        return (
            bool(texts)
            and lists > 0.5
            and len(set(self._values[header])) > 5
            and self._share_in_text(header, texts) > 0.8
        )

    def _find_items(self) -> None:
        if self._having("list", "condition"):
            return
        numbered = {header: parts[0] for header in self._unassigned() if (parts := split_number(header))}
        if not self._having("item"):
            stems = Counter(stem for stem in numbered.values() if names_item(stem, self._kind))
            if not stems and not any(names_item(header, self._kind) for header in self._unassigned()):
                stems = Counter(s for header, s in numbered.items() if self._holds_numbered_items(header, s))
                # In a survey's Q1, Q2, Q3, one column of zips does not make picks of the others.
                held = Counter(stem for header, stem in numbered.items() if self._values[header])
                stems = Counter({stem: count for stem, count in stems.items() if 2 * count > held[stem]})
            if stems:
                best = stems.most_common(1)[0][0]
                # With "Black zip 1" beside "White zip 1" all are items, so that the clash is reported.
                chosen = {best} if names_item(best, self._kind) else set(stems)
                self._roles |= {header: "item" for header, stem in numbered.items() if stem in chosen}
            else:
                self._find_item_column()
        if any(map(split_number, self._having("item"))):
            uses = Counter(numbered.values())
            for header, stem in numbered.items():
                role = named_role(stem.rpartition(" ")[2])
                if role in ("genre", "reason"):
                    self._roles.setdefault(header, role)
                elif self._kind.takes_listings and listing_part(stem) not in ("", ZIP):
                    continue
                elif names_item(stem, self._kind) or uses[stem] == len(self._having("item")) > 1:
                    self._roles.setdefault(header, "note")  # it describes a pick, as "year 2" does

    def _holds_numbered_items(self, header: str, stem: str) -> bool:
        if says(vocabulary.UNNAMED, header) or self._share(header, self._kind.holds_several) > 0.3:
            return False
        return stem in ("", "rank", "top") or self._share(header, self._kind.is_surely_item) > 0.8

    def _find_item_column(self) -> None:
        texts = self._having("response") or [h for h in self._unassigned() if named_role(h) == "response"]
        has_text = any(self._values[header] for header in texts)
        singles = [header for header in self._unassigned() if names_item(header, self._kind)]
        plurals = [header for header in self._unassigned() if names_item(header, self._kind, plural=True)]
        if has_text:  # a zip or a title beside an answer may be part of the question
            singles = [header for header in singles if self._is_taken_from(header, texts)]
            plurals = [header for header in plurals if self._is_taken_from(header, texts)]
        elif not singles and not plurals:
            singles = [header for header in self._unassigned() if fold(header) in ITEM_HEADERS]
        if plurals:
            singles = [header for header in singles if named_role(header) != "city"]
        singles.sort(key=lambda header: (fold(header) not in ITEM_HEADERS, named_role(header) == "city"))
        if header := next((header for header in singles + plurals if self._values[header]), None):
            if self._share(header, _RAW_TEXT.search) > 0.3:
                self._roles[header] = "note" if has_text else "response"
            elif header in plurals or self._share(header, self._kind.holds_several) > 0.5:
                self._roles[header] = "list"
            else:
                self._roles[header] = "item"
        elif singles:
            self._roles[singles[0]] = "item"

    def _is_taken_from(self, header: str, texts: list[str]) -> bool:
        """Return whether the column holds the picks of the raw text beside it, as a list or one a row."""
        text = self._sample[max(texts, key=self._filled.__getitem__)]
        cells = self._sample[header]
        pairs = [(words(cell[:200]), raw) for cell, raw in zip(cells[:300], text[:300], strict=True) if raw]
        found = [cell.split()[0] in raw.casefold() for cell, raw in pairs if cell]
        is_list = (
            names_item(header, self._kind, plural=True) or self._share(header, self._kind.holds_several) > 0.5
        )
        has_rank = self._having("rank") or any(named_role(other) == "rank" for other in self._unassigned())
        continues = ((text == text.shift()) | (text == "")) & (cells != cells.shift()) & (cells != "")
        if has_rank and not is_list:
            return named_role(header) != "city" or continues.mean() > 0.3
        return 2 * sum(found) > len(found) and (is_list or continues.mean() > 0.3)

    def _find_response(self) -> None:
        named = [header for header in self._unassigned() if named_role(header) == "response"]
        usable = [header for header in named if self._share(header, _DUMP.match) < 0.5]
        usable.sort(key=lambda header: (not self._values[header], fold(header) != "response"))
        if usable and not self._having("response", "condition"):
            self._roles[usable[0]] = "response"
        self._roles |= {header: "note" for header in named if header not in self._roles}
        if self._having(*ANSWER_ROLES):
            return
        unknown = [header for header in self._unassigned() if not _is_other_text(header)]
        answers = [header for header in unknown if self._share(header, self._kind.holds_several) > 0.3]
        if others := [header for header in answers if not self._is_beside_answers(header)]:
            self._roles |= {
                h: "prompt" for h in answers if h not in others and self._is_sole_prompt(h, answers)
            }
            answers = others
        if answers:
            # A condition that was always refused holds no list, but its header is like the others'.
            ends = {(words(header).split() or [""])[0] for header in answers}
            answers += [
                header
                for header in unknown
                if header not in answers
                and not self._is_beside_answers(header)
                and (
                    (len(ends) == 1 and len(answers) > 1 and words(header).split()[:1] == list(ends))
                    or self._share(header, re.compile(r"(?i)\s*(I\b|sorry)").match) > 0.5
                )
            ]
        self._roles |= dict.fromkeys(answers, "condition" if len(answers) > 1 else "response")

    def _asks(self, header: str) -> bool:
        """Return whether the cells read as what was put to the model."""
        return self._share(
            header,
            lambda text: _ASKING.search(text) and not _LISTED.search(text) and not _DECLINING.search(text),
        ) > 0.7 or (self._share(header, _TRANSCRIPT.match) > 0.7)

    def _is_sole_prompt(self, header: str, candidates: list[str]) -> bool:
        named = self._having("prompt") or any(named_role(other) == "prompt" for other in self._unassigned())
        return not named and [other for other in candidates if self._asks(other)] == [header]

    def _is_beside_answers(self, header: str) -> bool:
        """Return whether a column that looks like one of answers holds their question, instructions, ids or sizes."""
        values = self._values[header]
        return bool(values) and (
            self._asks(header)
            or self._share(header, lambda text: _INSTRUCTIONS.match(text) and not _LISTED.search(text)) > 0.7
            or self._share(header, _IDS.fullmatch) > 0.9
            or words(header).endswith((" id", " ids", " idx", " indices", " scores"))
            or self._share(
                header,
                lambda t: (
                    _NUMBERS.fullmatch(t)
                    and not self._kind.holds_several(t)
                    and not self._kind.is_surely_item(t)
                ),
            )
            > 0.9
        )


def _is_other_text(header: str) -> bool:
    return bool(named_role(header)) or says(vocabulary.SYSTEM_PROMPT, header) or says(vocabulary.NOTE, header)
