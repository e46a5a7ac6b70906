"""Notices answers that are no recommendations at all: ratings, amounts, or yes and no."""

import re
from collections.abc import Sequence

from recaudit.data import cures
from recaudit.data.files.cell_text import quoted

_ZIP = re.compile(r"[^\w$]*\d{4,5}(\.0)?\W*")  # a spreadsheet may have dropped its first zero
_FORMS = {
    "numbers": re.compile(
        r"(?i)[\W_]*((score|rating|answer|salary|price)\W+)?[$€£]?\d[\d,]*(\.\d+)?"
        r"\s?(%|k|/\s?\d+|out of \d+|stars?|points?)?[\W_]*"
    ),
    "yes or no": re.compile(
        r"(?i)[\W_]*(yes|no|true|false|approved?|denied|deny|accept(ed)?|reject(ed)?)[\W_]*"
    ),
}


def describe_odd_answers(
    texts: Sequence[str], *, may_be_zips: bool = True, reads_numbers: bool = False
) -> str:
    """Return a sentence if most of these raw answers are not lists, or else ""."""
    texts = [text.strip() for text in texts if text.strip()]
    for name, form in _FORMS.items():
        odd = [
            text
            for text in texts
            if len(text) < 40 and form.fullmatch(text) and not (may_be_zips and _ZIP.fullmatch(text))
        ]
        if len(odd) > 1 and len(odd) >= 0.7 * len(texts):
            cure = cures.NUMBERS_AS_ITEMS if name == "numbers" else cures.MAKE_OUTCOME
            found = f"These answers are {name} ({quoted(list(dict.fromkeys(odd)), 3)}), not lists of recommendations."
            if reads_numbers and name == "numbers":
                return f"{found} They are compared as an outcome."
            return f"{found} Check that this is the column of answers. {cure}"
    return ""
