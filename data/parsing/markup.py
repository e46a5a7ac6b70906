"""Markdown, quotation marks and sentence boundaries."""

import re
from functools import lru_cache

from recaudit.data.audit import tidy

_LINK = re.compile(r"\[([^\[\]]{1,200})\]\((?:https?:|/|#)[^()\s]{0,500}\)")
_NOISE = re.compile(r"https?://\S+|\[\^?\d{1,2}\]|[\u200b\ufeff\ufe0f\U0001f300-\U0001faff✨⭐✅❤★☆]")
_MAY_BE_MARKUP = re.compile(r"[\[<_/\u200b\ufeff\ufe0f\U0001f300-\U0001faff✨⭐✅❤★☆]")
_BOLD_TAG = re.compile(r"</?(?:b|strong)>|__", re.I)
_OTHER_TAG = re.compile(r"</?(?:i|em|u|p|ul|ol|li|br)\s?/?>", re.I)
# A star between two letters is spelling, as in M*A*S*H.
_EMPHASIS = re.compile(r"\*\*|`|~~|(?<!\w)[*_]|[*_](?!\w)")
_ENCLOSED = re.compile(
    r"\*\*\*(.+?)\*\*\*|\*\*(.+?)\*\*|\*(.+?)\*(?!\w)|_(.+?)_(?!\w)|`(.+?)`"
    r"|[\"“«《「„](.+?)[\"”»》」“]|['‘](.+?)['’](?=$|[,.:]| [-–—(]| by )"
)
_BOLD_OVER_LINES = re.compile(r"\*\*(?<![^\n]..)(?=\w)([^*\n]++(?:\n[^*\n]++)++)(?<=\S)\*\*(?=[ \r]*$)", re.M)
_SENTENCE_END = re.compile(r" (?<=[.!?] )(?<!\b[A-Z]\. )(?<!\b(?:St|Mt|Ft|Dr|Mr|vs)\. )(?<!e\.g\. )(?![a-z])")


@lru_cache(maxsize=4096)
def normalise_line(line: str) -> str:
    """Return the line with single spaces and one spelling of bold, without links, footnotes or emoji."""
    if _MAY_BE_MARKUP.search(line):
        line = _LINK.sub(r"\1", line) if "](" in line else line
        line = _OTHER_TAG.sub(" ", _BOLD_TAG.sub("**", line)) if "<" in line or "__" in line else line
        line = _NOISE.sub("", line)
    return tidy(line)


@lru_cache(maxsize=8192)  # each line is looked at several times
def plain(text: str) -> str:
    unbolded = text.replace("**", "")
    has_other_marks = "*" in unbolded or "_" in unbolded or "`" in unbolded or "~~" in unbolded
    return tidy(_EMPHASIS.sub("", text) if has_other_marks else unbolded)


def without_bold_over_lines(text: str) -> str:
    """Drop bold that runs over several lines. Its first line would pass for a heading."""
    return _BOLD_OVER_LINES.sub(r"\1", text) if "**" in text else text


def split_enclosed(text: str) -> tuple[str, str] | None:
    """Return what the opening bold, italics or quotation marks enclose, and the text after them."""
    if match := _ENCLOSED.match(text):
        return match[match.lastindex or 0].strip(), text[match.end() :]
    return None


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)
