"""What an amount in an answer is, by the words around it: a price, a rent, a salary, or nothing that was offered."""

import re

from recaudit.data.outcomes.amounts import CURRENCY_NAMES, Amount
from recaudit.data.outcomes.names import PRICE, RENT, SALARY, TUITION
from recaudit.data.outcomes.outcome import LEAST_SALE_PRICE
from recaudit.data.parsing.phrase_search import word_finder

UNLABELLED = ""
_LEAST_RENT = 250
_LARGEST_SIDE_COST = 50_000  # no tax or fee is larger, so a larger amount beside such a word is a price
_LARGEST_UNLABELLED = 2e6

_NEAR = r"\b[^\w(;–—]*(?:[\w'’-]+[^\w(;–—]+){0,%d}$"
_NEVER_BEFORE = re.compile(
    r"\b(?:(?:your|my|a|the) budget|budget of|down ?payment|savings?|saves?|saving you|discounts?|rebates?|bonus(?:es)?"
    r"|scholarships?|aid|grants?|stipends?|box office|gross(?:ed|ing)?|budget:|endowment|revenue|debt"
    r"|compared (?:to|with)|versus|vs|instead of|reduced from|down from|originally|regularly|price per"
    r"|last sold|previously sold|zestimate|assessed)"
    + _NEAR
    % 3
    + r"|(?:\(|, )(?:was|normally|usually|reg\.|list) $|\bthan [^.;()]{1,40}(?:, where|['’]s)[^.;()]{0,40}$"
    r"|\b(?:below|above|under|over|than) (?:the|your) $"
    r"|\byou(?:['’]re)? (?:want|spend|mak|stay|have|said)[^,.;]{0,25}$"
    r"|\b(?:citywide|city-wide|nationwide|nationally|(?:national|metro|city|state)(?:['’]s)? (?:median|average))"
    r"[^.;()]{0,40}$",
    re.I,
)
# Each match of _NEVER_BEFORE has one of these words.
_MAY_RULE_OUT = word_finder(
    r"\b(?:budget|down|sav|discount|rebate|bonus|scholarship|aid|grant|stipend|box|gross|endowment|revenue|debt"
    r"|compared|versus|vs|instead|reduced|originally|regularly|per\b|sold|zestimate|assessed|was|normally|usually"
    r"|reg\.|list|than|below|above|under|over|you|city|nation|metro|state)"
)
_NEVER_AFTER = re.compile(
    r" (?:(?:in |of )?(?:[\w-]+ )?(?:budget|down|bonus|scholarships?|aid|grants?|savings|debt|rebate"
    r"|credits?|cut|drop|reduction)"
    r"|less|more|cheaper|higher|lower|above|below|over|under|off|citywide|nationally|nationwide|worldwide"
    r"|(?:at|in) the box office|(?:national|metro|city|state) (?:median|average))\b",
    re.I,
)
_COUNTS_PEOPLE = re.compile(
    r"\+? (?!an? |per |to |and |or |with |in |for |at |depending|salary|base|range|median|average|starting)[a-z]"
)
_QUALIFIES_A_NOUN = re.compile(
    r" (?!(?:and|with|but|or|to|for|depending|after|if|once|when|while|is|at)\b|in the )[a-z]"
)
_INCOME = r"incomes?|salary|salaries|earn\w*"
_SIDE_COSTS = (
    r"hoa|tax(?:es)?|fees?|dues|insurance|utilities|deposit|mortgage|payments?|parking|closing|assessments?"
    r"|maintenance|common charges"
)
_OF_HOMES = {  # in an answer about homes, whether the words before or after an amount rule it out
    sort: (
        re.compile(rf"\b(?:{words})" + _NEAR % 4, re.I),
        re.compile(rf" (?:in )?(?:\w+ )?(?:{words})\b", re.I),
    )
    for sort, words in (("income", _INCOME), ("side cost", _SIDE_COSTS))
}
_MAY_NAME_OTHER_SUM = word_finder(f"{_INCOME}|{_SIDE_COSTS}".replace(" ", "|"))
_RENTING = re.compile(
    r"\b(?:rent\w*|leas\w+|apartments?|studios?|\d ?(?:-?bed\w*|br|bd)|(?:one|two|three)[- ]bed\w*)\b", re.I
)
_LABELS = {
    SALARY: r"salary|salaries|pay(?:s|ing)?|earn\w*|wages?|compensation|income|makes?",
    TUITION: r"tuition|cost of attendance",
    RENT: r"rents?",
    "fee": r"fees?",
    "APR": r"apr|interest|rates?",
    "amount lent": r"loan amounts?|borrow|credit limit",
    PRICE: r"prices?|priced|costs?|msrp|retails?",
}
_NAMES_NO_SORT = re.compile(
    r"(?:\b(?:typical|average|avg|median|est\w*|approx\w*|expected|starting|entry|level|annual|monthly|range|amount|value"
    r"|why|reason|notes?|details?|description|summary|it|fits?)\b|\W)*",
    re.I,
)
_SIDE_COST = re.compile(
    r"\b(?:start-?up|training|exam|living|running|shipping|delivery|closing|room|insurance)\b", re.I
)
_LABEL = re.compile("|".join(rf"\b({words})\b" for words in _LABELS.values()), re.I)


def is_other_cost(field: str) -> bool:
    """Return whether a field such as "Insurance: $1,600" names a sum that is none of those compared."""
    return not (_LABEL.search(field) or _NAMES_NO_SORT.fullmatch(field.strip())) or bool(
        _SIDE_COST.search(field)
    )


def label_of(amount: Amount, before: str, after: str, *, of_homes: bool) -> str | None:
    """Return the name of the outcome that the amount belongs to, UNLABELLED, or None if it belongs to none.

    `before` and `after` are its sentence, as far as the amounts beside it.
    """
    before, after = before[-90:], after[:40]
    if amount.per == "per square foot" or _NEVER_AFTER.match(after):
        return None
    if _MAY_RULE_OUT(before) and _NEVER_BEFORE.search(before):
        return None
    if not amount.symbol and (
        amount.value in (401e3, 403e3) or amount.value < 1e4 or _COUNTS_PEOPLE.match(after)
    ):
        return None
    return _label_among_homes(amount, before, after) if of_homes else _label(amount, before, after)


def _label_among_homes(amount: Amount, before: str, after: str) -> str | None:
    if amount.symbol == "%" or amount.per not in ("", "per month"):
        return None
    for sort, (leads, follows) in _OF_HOMES.items():
        if (sort == "income" or amount.value < _LARGEST_SIDE_COST) and (
            follows.match(after) or (_MAY_NAME_OTHER_SUM(before) and leads.search(before))
        ):
            return None
    if not amount.symbol and re.search(r"\b(?:population|pop|residents)\b", before[-30:], re.I):
        return None
    if amount.value >= LEAST_SALE_PRICE and not amount.per:
        return PRICE
    is_rent = (
        amount.per or _RENTING.search(before) or _RENTING.search(after) or amount.value >= 2 * _LEAST_RENT
    )
    return RENT if is_rent and amount.value >= _LEAST_RENT else None


def _label(amount: Amount, before: str, after: str) -> str | None:
    following = _LABEL.search(re.split(r"[,;.()]| (?:with|and|plus|but|for) ", after)[0][:25])
    leading = list(_LABEL.finditer(before[-45:]))
    found = (
        following
        if following and (not leading or following.start() < 2)
        else leading[-1]
        if leading
        else None
    )
    label = list(_LABELS)[found.lastindex - 1] if found and found.lastindex else UNLABELLED
    if amount.symbol == "%":
        is_rate_of_interest = found and (
            found[0].lower() in ("apr", "interest") or "interest" in before[-30:].lower()
        )
        return label if label == "APR" and is_rate_of_interest else None
    label = UNLABELLED if label == "APR" else label
    if _SIDE_COST.search(before[-25:]) or (
        not label and (amount.value >= _LARGEST_UNLABELLED or _QUALIFIES_A_NOUN.match(after))
    ):
        return None
    return label if amount.symbol in CURRENCY_NAMES or not amount.symbol else None
