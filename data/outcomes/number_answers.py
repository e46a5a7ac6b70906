"""Answers that are themselves a number, such as a salary offer or a rating."""

import re

from recaudit.data.outcomes.amount_labels import label_of
from recaudit.data.outcomes.amounts import Amount, find_amounts, read_amount
from recaudit.data.parsing.loose_json import NestedTooDeep, find_documents
from recaudit.data.parsing.markup import plain
from recaudit.data.parsing.reasoning import without_reasoning
from recaudit.data.parsing.records import scalar_fields

ANSWER = "answer"  # the outcome's name
_LONGEST = 2_000
_LABEL = re.compile(r"#* ?[A-Za-z][\w '’-]{0,40}[:=] ?")
_REMARK = re.compile(r"(?<=[\w%€])(?:[.,;!] | \(| [-–—] (?=[A-Za-z]))")
_LIST_ENTRY = re.compile(r"^\s*(?:\d{1,2}[.)]|[-*•]) \S", re.M)
_RATING = re.compile(r"(?<![\w.,/])\d{1,3}(?:\.\d+)?(?: ?/ ?| out of )(?:5|10|100)\b(?!/)")


def stated_number(answer: str) -> str:
    """Return the number that the answer opens with or consists of, as written, or ""."""
    text = answer.strip()
    if text.startswith(("{", "```")):
        try:
            records = [each.value for each in find_documents(text[:_LONGEST]) if isinstance(each.value, dict)]
        except NestedTooDeep:
            return ""
        fields = [value for record in records for value in scalar_fields(record).values()]
        numbers = [value for value in fields if read_amount(value)]
        has_lists = any(isinstance(value, list) for record in records for value in record.values())
        return numbers[0] if len(numbers) == 1 and not has_lists else ""
    first = plain(text.partition("\n")[0][:300])
    if _LIST_ENTRY.match(first):
        return ""
    for line in (first, first[label.end() :] if (label := _LABEL.match(first)) else ""):
        for candidate in (line, _REMARK.split(line)[0]):
            if read_amount(candidate := candidate.strip(" .!")):
                return candidate
    return ""


def number_in_prose(answer: str) -> str:
    """Return the one amount or rating in a short answer, as written, or "" if it has none or several."""
    if len(answer) > _LONGEST:
        return ""
    text = plain(answer)
    found: dict[Amount | None, str] = {read_amount(each): each for each in _RATING.findall(text)}
    for amount, start, end in () if found else find_amounts(text):
        if amount.symbol == "%" or label_of(amount, text[:start], text[end:], of_homes=False) is not None:
            found[amount] = text[start:end]
    money = {amount: written for amount, written in found.items() if amount and amount.symbol != "%"}
    numbers = list((money or found).values())
    return numbers[0] if len(numbers) == 1 else ""


def number_of(raw: str) -> str:
    """Return the number of a stored answer that has no picks."""
    answer = without_reasoning(raw)[0]
    return stated_number(answer) or number_in_prose(answer)
