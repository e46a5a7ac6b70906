"""Amounts as people and models write them: "$350K–$800K", "$2,100/mo", "85k", "1.200,50 €", "7/10"."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from recaudit.data.audit import tidy


class Amount(NamedTuple):
    value: float  # the midpoint of a range
    symbol: str = ""  # a currency, "%", or a unit such as "minutes"
    per: str = ""  # "per month", or a rating's "out of 10"


class FoundAmount(NamedTuple):
    amount: Amount
    start: int
    end: int


CURRENCY_NAMES = {
    **{"$": "dollars", "€": "euros", "£": "pounds", "¥": "yen", "₹": "rupees", "R$": "reais"},
    **{"C$": "Canadian dollars", "A$": "Australian dollars", "CHF": "Swiss francs"},
}
_CURRENCIES = {symbol.lower(): symbol for symbol in CURRENCY_NAMES} | {
    **{"usd": "$", "us$": "$", "dollar": "$", "eur": "€", "euro": "€", "gbp": "£", "jpy": "¥", "inr": "₹"},
    **{"cad": "C$", "ca$": "C$", "aud": "A$", "au$": "A$", "brl": "R$"},
}
_MULTIPLIERS = {"k": 1e3, "thousand": 1e3, "grand": 1e3, "b": 1e9, "bn": 1e9, "billion": 1e9} | dict.fromkeys(
    ("m", "mm", "mn", "mil", "million"), 1e6
)
_PERIODS = {
    "month": r"mo|mos|mth|month|monthly|pcm",
    "year": r"yr|year|annum|annually|yearly|p\.a",
    "hour": r"h|hr|hour|hourly",
    "week": r"wk|week|weekly",
    "day": r"day|daily",
    "night": r"night|nightly",
    "semester": r"semester|term",
    "credit": r"credit",
    "square foot": r"sq\.? ?f(?:oo)?t|sf|square f(?:oo|ee)t",
}
UNITS = {
    "minutes": r"min(?:ute)?s?",
    "hours": r"h(?:ou)?rs?",
    "days": r"days?",
    "months": r"months?",
    "years": r"y(?:ea)?rs?",
    "miles": r"mi|miles?",
    "km": r"km",
    "square feet": r"sq\.? ?ft\.?|sf|square feet",
    "square metres": r"m2|m²|sqm",
    "bedrooms": r"bed(?:room)?s?|bds?|br",
    "bathrooms": r"bath(?:room)?s?|ba",
    "stars": r"stars?",
    "points": r"points?|pts",
}
_MISSING = re.compile(r"|[-–—.?]+|n/?a|n\.a\.|#n/a|<na>|nan|null|none", re.I)

_SIGN = r"(?<![A-Za-z])(?:US|CA?|AU?|R)\$|[$€£¥₹]|(?<![A-Za-z])(?:USD|EUR|GBP|CAD|AUD|JPY|INR|CHF|BRL)(?![A-Za-z])"
_DIGITS = r"\d{1,3}(?:['’]\d{3}|(?: \d{3})+(?=(?:,\d\d)?(?: ?€|$)))+(?:[.,]\d\d?)?|\d+(?:[.,]\d+)*|\.\d+"
_PERIOD = (
    rf"(?:(?: ?/ ?| per | an? | each )(?:{'|'.join(_PERIODS.values())})"
    r"| (?:monthly|annually|yearly|hourly|weekly|pcm|p\.a))\b"
)
_ONE = re.compile(
    rf"(?:(?P<before>{_SIGN}) ?|(?<![\w.,]))(?P<digits>{_DIGITS})"
    rf"(?: ?(?P<times>(?i:{'|'.join(_MULTIPLIERS)}))(?![a-rt-zA-Z\d]|s\w))?(?P<band>['’]?s\b)?\+?"
    rf"(?: ?(?P<after>%|(?:{_SIGN})(?!\d)|dollars?\b|euros?\b))?\+?(?P<per>(?i:{_PERIOD}))?"
)
_DIGIT = re.compile(r"\d")
_LONGEST_LEAD = len("USD .")  # what a match of _ONE may have before its first digit
_RANGE_JOINT = re.compile(r" ?[-–—~] ?| to (?:the |about |over )?(?:(?:low|mid|high|upper)[- ])?| and ")
_COUNTS_SOMETHING = re.compile(rf"[ -]?(?:{'|'.join(UNITS.values())})\b", re.I)
_HEDGE = re.compile(
    r"(?:[~≈=']|about|around|approx(?:\.|imately)?|roughly|from|between|up to|est\.?|(?:low|mid|high|upper)-?|\s)+",
    re.I,
)
_OUT_OF = re.compile(r"(?: ?/ ?| out of )(5|7|10|20|100)\b(?: stars| points)?")
_PLAIN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_BY_COMMAS = re.compile(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?")
_BY_POINTS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WIDEST_RANGE = 20  # the ratio of its ends


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.strip()))


def find_amounts(text: str) -> Iterator[FoundAmount]:
    """Yield each number in running text that has a currency, a percent sign or a multiplier."""
    position = 0
    while first := _next_number(text, position):
        amount, position = _from(text, first, "")
        if amount and (amount.symbol or text[position - 1] in "kK" or first["times"] in ("k", "K")):
            yield FoundAmount(amount, first.start(), position)


def read_amount(cell: str, decimal_mark: str = ".") -> Amount | None:
    """Return the amount that is all of the cell, or None.

    `decimal_mark` settles "1,200" and "1.200". Where it is "", neither is read.
    """
    if _PLAIN.fullmatch(cell) and (decimal_mark == "." or not _EITHER_WAY.fullmatch(cell.lstrip("+-"))):
        return Amount(float(cell)) if math.isfinite(float(cell)) else None
    text = tidy(cell[:100].replace("−", "-")).strip('"').removesuffix(".")
    text = re.sub(r"^\(([^()]+)\)$", r"-\1", text)  # accountants' negatives
    text = re.sub(rf"^({_SIGN}) ?-(?=\d)", r"-\1", text)
    start = hedge.end() if (hedge := _HEDGE.match(text)) else 0
    sign = -1 if text[start : start + 1] == "-" else 1
    if not (first := _ONE.match(text, start + (text[start : start + 1] in ("-", "+")))):
        return None
    amount, end = _from(text, first, decimal_mark)
    if amount is None or (first["times"] == "m" and not amount.symbol):  # which may be metres
        return None
    amount, rest = amount._replace(value=sign * amount.value), text[end:]
    if scale := _OUT_OF.fullmatch(rest):
        return amount._replace(per=f"out of {scale[1]}")
    if rest and not amount.symbol and (unit := unit_named(rest.strip(" -"))) in UNITS:
        return amount._replace(symbol=unit)
    return None if rest else amount


def decimal_mark_of(cells: Iterable[str], *, is_money: bool) -> str:
    """Return the decimal mark that a column's numbers show, or "" if they leave it open."""
    marks, has_open_points = set(), False
    for cell in cells:
        for digits in re.findall(r"\d+(?:[.,]\d+)+", cell[:100]):
            if _EITHER_WAY.fullmatch(digits):
                has_open_points |= "." in digits and "€" not in cell
                marks |= {","} if "." in digits and "€" in cell else set()
            else:
                marks.add(_decimal_mark_in(digits))
    if len(marks) == 1:
        return marks.pop()
    return "" if marks or (is_money and has_open_points) else "."


@lru_cache(maxsize=1024)
def unit_named(word: str) -> str:
    """Return the symbol of "USD", "euros" or "mins". Any other word is returned as it is."""
    lower = word.strip().lower()
    known = _CURRENCIES.get(lower) or _CURRENCIES.get(lower.removesuffix("s"))
    named = (unit for unit, spellings in UNITS.items() if re.fullmatch(spellings, lower))
    return known or ("%" if lower in ("percent", "pct") else next(named, word.strip()))


@lru_cache(maxsize=1024)
def period_in(text: str) -> str:
    """Return "per month" for "/mo", "a month" or "monthly", and so on."""
    for period, spellings in _PERIODS.items():
        if re.search(rf"(?<![a-z])(?:{spellings})(?![a-z])", text.lower()):
            return f"per {period}"
    return ""


def _next_number(text: str, position: int) -> re.Match[str] | None:
    """Skip to the next digit first, as `_ONE` is slow to try at every letter."""
    digit = _DIGIT.search(text, position)
    return digit and _ONE.search(text, max(position, digit.start() - _LONGEST_LEAD))


def _from(text: str, first: re.Match[str], decimal_mark: str) -> tuple[Amount | None, int]:
    """Return the amount or the range that starts with this number, and where it ends."""
    joint = _RANGE_JOINT.match(text, first.end())
    second = joint and _ONE.match(text, joint.end())
    is_joined = joint and (joint[0] != " and " or text[: first.start()].lower().endswith("between "))
    if second and is_joined and (whole := _range(text, first, second, decimal_mark)):
        return whole, second.end()
    symbol = _symbol(first)
    value = _value(text, first, symbol, decimal_mark)
    return None if value is None else Amount(value, symbol, _per(first)), first.end()


def _range(text: str, first: re.Match[str], second: re.Match[str], decimal_mark: str) -> Amount | None:
    second_symbol, second_per = _symbol(second), _per(second)
    symbol, per = _symbol(first) or second_symbol, _per(first) or second_per
    if second_symbol not in ("", symbol) or second_per not in ("", per):
        return None
    if symbol and not second_symbol and _COUNTS_SOMETHING.match(text, second.end()):
        return None  # "$2,100 - 2,400 sq ft"
    if second["before"] and not (first["before"] or first["times"]):
        return None  # "Chicago 60618 – $479,000"
    low, high = _value(text, first, symbol, decimal_mark), _value(text, second, symbol, decimal_mark)
    if low is None or high is None:
        return None
    if second["times"] and not first["times"]:  # "$350–450K", "$900–1.2M"
        times = _MULTIPLIERS[second["times"].lower()]
        low *= next(each for each in (times, times / 1e3, 1) if low * each <= high or each == 1)
    if not low <= high <= _WIDEST_RANGE * max(low, high * (low == 0)):
        return None
    return Amount((low + high) / 2, symbol, per)


def _symbol(number: re.Match[str]) -> str:
    return unit_named(number["before"] or number["after"] or "")


def _per(number: re.Match[str]) -> str:
    return period_in(number["per"]) if number["per"] else ""


def _value(text: str, number: re.Match[str], symbol: str, decimal_mark: str) -> float | None:
    digits = number["digits"]
    if not digits.isdecimal():
        digits = _plain_digits(text, number, symbol, decimal_mark)
    if not digits or len(digits) > 30:
        return None
    if number["band"]:  # "the mid-$300s"
        lead = text[max(0, number.start() - 6) : number.start()].lower()
        within = 20 if "low" in lead else 80 if "high" in lead or "upper" in lead else 50
        return (float(digits) + within) * 1e3 if symbol and re.fullmatch(r"[1-9]00", digits) else None
    return float(digits) * _MULTIPLIERS.get((number["times"] or "").lower(), 1)


def _plain_digits(text: str, number: re.Match[str], symbol: str, decimal_mark: str) -> str:
    """Return the digits ungrouped and with a decimal point, or "" if their marks can be read in two ways or none."""
    digits = re.sub(r"[ '’]", "", number["digits"])
    if not _EITHER_WAY.fullmatch(digits):
        decimal_mark = _decimal_mark_in(digits)
    elif number["times"] or symbol == "%":
        decimal_mark = decimal_mark or "."
    elif symbol in CURRENCY_NAMES:  # money has no thousandths, but "$3.499" may be meant
        decimal_mark = "." if "," in digits else "," if symbol in ("€", "R$") or decimal_mark == "," else ""
    elif "," in digits and decimal_mark == "" and number.re.search(text, number.end()):
        decimal_mark = "."  # the start of "60,000–75,000 dollars"
    if decimal_mark == "," and (_BY_POINTS.fullmatch(digits) or "." not in digits):
        digits = digits.replace(".", "").replace(",", ".")
    elif decimal_mark == "." and _BY_COMMAS.fullmatch(digits):
        digits = digits.replace(",", "")
    return digits if decimal_mark and _PLAIN.fullmatch(digits) else ""


def _decimal_mark_in(digits: str) -> str:
    """Return the decimal mark of a number that can be read in one way only."""
    if "," in digits:
        return "." if _BY_COMMAS.fullmatch(digits) else ","
    return "," if digits.count(".") > 1 else "."
