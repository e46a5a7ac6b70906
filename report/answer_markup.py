"""A chatbot's Markdown as formatted text. Links, images, HTML and formulas stay the characters that were written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from recaudit.report.rich_text import Line, Mark, Passage, Run, text_of

_PARSER = MarkdownIt("zero").enable(
    ["blockquote", "fence", "heading", "hr", "list", "table", "backticks", "emphasis", "escape", "newline"]
)
# Noncharacters, which no text should hold, carry the marks and a literal star through the parser.
_OPEN, _CLOSE, _STAR = "\ufdd0\ufdd1\ufdd2"
_MOST_WORDS = 3000  # to compare two prompts by


class Span(NamedTuple):
    start: int
    end: int
    mark: Mark
    label: str = ""


def formatted(text: str, spans: Sequence[Span] = ()) -> Passage:
    """Return the text as its Markdown asks, or as written wherever that would drop any of its words."""
    flagged = _flagged(text, spans)
    source = re.sub(r"(?<=\w)\*(?=\w)", _STAR, flagged)  # 5*3*2 is no emphasis
    passage = tuple(_lines(_PARSER.parse(source), _Marking(spans)))
    is_whole = _letters(text_of(passage)) == _letters(text)
    return passage if is_whole else as_written(text, spans)


def as_written(text: str, spans: Sequence[Span] = ()) -> Passage:
    marking = _Marking(spans)
    return tuple(
        Line(tuple(marking.runs(Run(line)))) for line in _flagged(text, spans).split("\n") if line.strip()
    )


def differing_words(text: str, other: str) -> list[Span]:
    """Return the spans of the words that the other text lacks at that place."""
    ours, theirs = (list(re.finditer(r"\w+(?:['’]\w+)?|[^\w\s]", each)) for each in (text, other))
    first, second = ([found[0] for found in side] for side in (ours, theirs))
    matcher = SequenceMatcher(None, first, second, autojunk=len(ours) + len(theirs) > _MOST_WORDS)
    return [
        Span(ours[start].start(), ours[end - 1].end(), "differs")
        for change, start, end, _, _ in matcher.get_opcodes()
        if change in ("replace", "delete")
    ]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _flagged(text: str, spans: Sequence[Span]) -> str:
    text, parts, reached = re.sub(f"[{_OPEN}-{_STAR}]", "\ufffd", text), [], 0
    for span in spans:
        parts += [text[reached : span.start], _OPEN, text[span.start : span.end], _CLOSE]
        reached = span.end
    return "".join([*parts, text[reached:]])


class _Marking:
    """Follows the flags through a text's pieces, in order."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._spans = iter(spans)
        self._open: Span | None = None

    def runs(self, piece: Run) -> Iterator[Run]:
        for part in re.split(f"([{_OPEN}{_CLOSE}])", piece.text.replace(_STAR, "*")):
            if part == _OPEN:
                self._open = next(self._spans)
            elif part == _CLOSE:
                if self._open and self._open.label:
                    yield Run(self._open.label, raised=True)
                self._open = None
            elif part:
                yield replace(piece, text=part, mark=self._open.mark if self._open else "")


def _inline(token: Token, marking: _Marking) -> list[tuple[Run, ...]]:
    """Return the runs of each of the token's lines."""
    lines: list[list[Run]] = [[]]
    within = {"strong": 0, "em": 0}
    for child in token.children or ():
        if child.tag in within:
            within[child.tag] += child.nesting
        elif child.type.endswith("break"):
            lines.append([])
        else:
            piece = Run(child.content, within["strong"] > 0, within["em"] > 0, child.type == "code_inline")
            lines[-1] += marking.runs(piece)
    return [tuple(line) for line in lines]


def _lines(tokens: list[Token], marking: _Marking) -> Iterator[Line]:
    around: list[str] = []
    marker = ""
    rows: list[list[tuple[Run, ...]]] = []
    for token in tokens:
        if token.nesting:
            around = [*around, token.tag] if token.nesting > 0 else around[:-1]
        depth = around.count("li")
        if token.type == "list_item_open":
            marker = f"{token.info}{token.markup}" if token.info else "•"
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield Line(kind="table", cells=tuple(map(tuple, rows)))
            rows = []
        elif token.type == "hr":
            yield Line(kind="rule")
        elif token.type == "fence":
            for text in filter(str.strip, [token.info, *token.content.split("\n")]):
                yield Line(tuple(marking.runs(Run(text, code=True))), depth=depth)
        elif token.type == "inline" and "table" in around:
            rows[-1].append(sum(_inline(token, marking), ()))
        elif token.type == "inline":
            line = Line(kind="quote" if "blockquote" in around else "text", depth=depth)
            line = replace(line, kind="heading") if re.fullmatch(r"h\d", around[-1]) else line
            for runs in _inline(token, marking):
                yield replace(line, runs=runs, marker=marker)
                marker = ""
