"""What the name of a column or a field says of its values: their unit, or that they are no outcome."""

import re
from functools import lru_cache

from recaudit.data.audit import tidy
from recaudit.data.files.headers import words
from recaudit.data.outcomes.amounts import CURRENCY_NAMES, UNITS, period_in, unit_named

PRICE, RENT, SALARY, TUITION = "price", "rent", "salary", "tuition"
# The parts of a listing, under which a pick's fields and a catalogue hold them.
LISTING, ADDRESS, LATITUDE, LONGITUDE, ZIP = "listing", "address", "lat", "lon", "zip"

_SORTS_OF_MONEY = {  # the first that matches decides
    RENT: r"rents?|rentals?",
    SALARY: r"salary|salaries|pay|wages?|earnings|compensation",
    TUITION: r"tuition",
    PRICE: r"prices?|costs?|msrp|home values?",
    "other": r"income|fees?|premium|deposit|payment|debt|bonus|tax(?:es)?|hoa|(?:loan|credit) (?:amount|limit)",
}
_NO_MONEY = re.compile(
    r"\b(?:rank|index|score|rating|rate|ratio|growth|change|share|pct|percent|level|tier|band|grade|tokens?)\b"
)
_LISTING_PARTS = {
    LATITUDE: r"(?:\w+ )?(?:lat|latitude)",
    LONGITUDE: r"(?:\w+ )?(?:lon|lng|long|longitude)",
    ADDRESS: r"(?:(?:full|street|listing|home|property) )?(?:address|addr)",
    ZIP: r"(?:(?:listing|home|property) )?(?:zip|zip ?code|postal code|post ?code|zcta)",
    LISTING: r"(?:listing|property|home|house|mls|apartment)(?: ?(?:id|no|number|key))?|zpid",
}
_LABELS_A_ROW = re.compile(
    r"(?:.* )?(?:ids?|uuid|key|code|sku|isbn|asin|no|index|idx|zips?|fips|geoid|tract|phone|url|link|date|time"
    r"|timestamp|image|photo|email|seed)|(?:pick |rec |item )?(?:position|order|number|num|n)|unnamed \d+|"
)
_UNIT_IN_BRACKETS = re.compile(r"(.*\S) ?[(\[](?:in )?([^()\[\]]{1,25})[)\]]")
_HOMES = re.compile(r"homes|houses|listings|apartments|properties|flats|rentals|condos", re.I)


def name_and_unit(header: str) -> tuple[str, str]:
    """Return "commute" and "minutes" for "commute (minutes)"."""
    found = _UNIT_IN_BRACKETS.fullmatch(header := tidy(header))
    if found and is_known_unit(found[2]):
        return found[1], found[2]
    return header, ""


def is_known_unit(text: str) -> bool:
    symbol, per = read_unit(text)
    return bool(per) or symbol in (*CURRENCY_NAMES, *UNITS, "%")


def read_unit(text: str) -> tuple[str, str]:
    """Return the symbol and the period in "$/mo", "EUR per year" or "minutes"."""
    symbol, *period = re.split(r"/|(?:^| )(?:per|a) |(?:^|,? )(?=[a-z]+ly$)", text.strip(), maxsplit=1)
    per = period_in(period[0]) if period else ""
    return (unit_named(symbol), per) if per else (unit_named(text), "")


def implied_unit(name: str) -> tuple[str, str]:
    """Return the symbol and the period that a name such as "monthly_rent" or "price_eur" implies."""
    said = words(name)
    currency = next((unit_named(word) for word in said.split() if unit_named(word) in CURRENCY_NAMES), "")
    period = re.search(r"\b(?:per \w+|monthly|hourly|weekly|yearly)\b", said.replace("annual", "yearly"))
    is_scaled = re.search(r"\b(?:k|thousands?|millions?|cents|000s?)\b", said)
    if re.search(r"\b(?:pct|percent|apr)\b", said) or "%" in name:
        return "%", ""
    symbol = "" if is_scaled else currency or ("$" if sort_of_money(name) else "")
    return symbol, period_in(period[0]) if period and symbol else ""


@lru_cache(maxsize=4096)
def sort_of_money(name: str) -> str:
    """Return PRICE, RENT, SALARY, TUITION or "other" for the name of a sum of money, or else ""."""
    said = words(name)
    if _NO_MONEY.search(said.replace("pay rate", "pay")):
        return ""
    return next(
        (sort for sort, spelled in _SORTS_OF_MONEY.items() if re.search(rf"\b(?:{spelled})\b", said)), ""
    )


@lru_cache(maxsize=4096)
def listing_part(name: str) -> str:
    """Return which part of a listing a column or field holds, or ""."""
    return next((part for part, spelled in _LISTING_PARTS.items() if re.fullmatch(spelled, words(name))), "")


def only_labels(name: str) -> bool:
    """Return whether values under this name identify or place something, even where they are numbers."""
    return bool(listing_part(name) or _LABELS_A_ROW.fullmatch(words(name))) and not words(name).startswith(
        ("commute", "travel", "drive", "walk")
    )


def means_homes(noun: str) -> bool:
    return bool(_HOMES.fullmatch(noun))
