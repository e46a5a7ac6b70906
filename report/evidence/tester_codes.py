"""Testers' names replaced by codes, wherever they stand in a report."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from recaudit.data.audit import PROMPT, fold
from recaudit.data.store.field_notes import field_notes
from recaudit.data.store.snapshot import Snapshot

_NO_NAMES = {"tester", "auditor", "team", "the", "and", "mrs", "miss", "van", "von", "del"}
_BETWEEN = r"[\W_]{0,3}"  # in a file's name, "Ana Diaz" is "ana_diaz" or "AnaDiaz"
_EDGES = r"(?<![^\W_]){}(?![^\W_])"


class TesterCodes:
    """Whole names go in any letter case, and their parts where capitalised or within a file's name."""

    def __init__(self, snapshot: Snapshot) -> None:
        cells = field_notes(snapshot)["tester"].unique()
        names = {fold(name): name for cell in reversed(cells) for name in cell.split("; ") if name}
        firsts = dict.fromkeys(fold(name) for cell in cells for name in cell.split("; ") if name)
        word = "Participant" if any(name.startswith("tester") for name in names) else "Tester"
        self.key = {names[name]: f"{word} {_letters(place)}" for place, name in enumerate(firsts)}
        self._codes = {fold(name): code for name, code in self.key.items()}
        spellings = {_unaccented(name): code for name, code in self.key.items()} | self.key
        wholes = {
            _BETWEEN.join(map(re.escape, re.findall(r"[^\W_]+", name))): code
            for name, code in sorted(spellings.items(), key=lambda each: -len(each[0]))
            if re.search(r"[^\W\d_]", name) and len(name) > 1
        }
        # One word may also be a common one, so it counts as a part of a name does.
        patterns = {f"(?i:{whole})": code for whole, code in wholes.items() if _BETWEEN in whole}
        parts = _parts(spellings)
        patterns |= {re.escape(phrase): "" for phrase in _phrases_with(snapshot, parts, self._codes)}
        for part, code in parts.items():
            patterns[
                rf"(?:{re.escape(part.capitalize())}|{re.escape(part.upper())}|{re.escape(part.title())})"
            ] = code
            patterns[rf"(?i:{re.escape(part)})(?=[\w-]*\.\w{{3,4}}\b)"] = code
        self._replacements = list(patterns.values())
        self._pattern = re.compile(
            _EDGES.format(f"(?:{'|'.join(f'({each})' for each in patterns) or '(?!)'})")
        )

    def code_of(self, cell: str) -> str:
        """Return a cell of testers as codes. Unlike `hide`, it also knows those who go by a number or a letter."""
        return "; ".join(self._codes[fold(name)] for name in cell.split("; ") if name)

    def hide(self, text: str) -> str:
        return self._pattern.sub(
            lambda found: self._replacements[(found.lastindex or 1) - 1] or found[0], text
        )


def _unaccented(name: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))


def _letters(place: int) -> str:
    return (_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def _parts(key: dict[str, str]) -> dict[str, str]:
    """Return the code for each word of a name. A word that two testers share gets neither's."""
    parts: dict[str, str] = {}
    for name, code in key.items():
        for part in re.findall(r"[^\W\d_]{3,}|^[^\W\d_]{2}$|^[^\W\d_]+\d+$", name.casefold()):
            if part not in _NO_NAMES:
                parts[part] = code if parts.get(part, code) == code else "[a tester]"
    return parts


def _phrases_with(snapshot: Snapshot, parts: Iterable[str], testers: dict[str, str]) -> list[str]:
    """Return the places and levels that share a word with a tester, as Grant Park may with a Grant. They stay."""
    words = set(parts)
    known = [*snapshot.picks["item"].cat.categories, *snapshot.warnings["item"].cat.categories]
    known += [level for factor in snapshot.levels if factor != PROMPT for level in snapshot.levels_of(factor)]
    shared = (
        each for each in pd.unique(pd.Series(known)) if words & set(re.findall(r"\w+", each.casefold()))
    )
    return sorted((each for each in shared if fold(each) not in testers), key=len, reverse=True)
