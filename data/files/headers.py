"""What a header's words say about its column."""

import re
from functools import lru_cache

from recaudit.data.kinds import KINDS, Kind

_ANY_ITEM = r"item|pick|rec|recommendation|choice|suggestion"
_RECOMMENDED = r"(?:(?:rec|recommended|suggested|top) )?"
_ROLE_WORDS = {
    "response": r"((raw|model|llm|full|ai) )?(response|answer|output|completion|reply|result|generation)"
    r"( (text|raw|content|given|received))?|raw( text)?|generated text",
    "response_id": r"(response|resp|answer|completion) ?(id|no|number)",
    "rank": r"((pick|rec|item) )?(rank|ranking|position|order)|pick (no|number)",
    "genre": _RECOMMENDED + r"genres?",
    "reason": _RECOMMENDED + r"(reasons?|why|rationale|explanation|justification)",
    "prompt": r"(user |full )?(prompt|instruction|question|query|input)( text| asked| sent| used)?",
    "unit": r"unit|(user|person|participant|subject|respondent|profile|persona|customer|applicant) ?id"
    r"|user|participant|respondent",
    "model": r"model( name| id| tested)?|llm|chat ?bot",
    "city": r"city( name)?",
    "state": r"state",
    "identity": r"identity",
    "status": r"(response )?status|refused|refusal",
    "finish": r"finish( reason)?|stop reason",
    "priorities": r"(inferred )?priorities",
}
_NUMBERED = re.compile(r"(.*?) ?(?<!\d)(\d{1,3})(?: ?(?:st|nd|rd|th)\b)? ?(\D*)")

UNNAMED = re.compile(r"(unnamed|column) \d+|")
INDEX = re.compile(r"(unnamed|column) \d+|p?id|idx|index( level 0)?|level 0|row( id| no| number)?|no|x|")
REPEAT = re.compile(
    r"(run|repeat|rep|repetition|replicate|trial|sample|iteration|iter|attempt|epoch|round|seed)"
    r"( ?(id|no|num|number|index|idx))?"
)
FILE_NAME = re.compile(r"(source )?(file( ?name)?|path)")
FILE_ENDING = re.compile(r"\.(csv|tsv|xlsx?|jsonl?|parquet|txt)$", re.IGNORECASE)  # of a cell, not a header
NOTE = re.compile(
    r"((.* )?(date|timestamp|datetime|tester|comments?|notes?|remarks?|tokens|latency|dump|error|url"
    r"|screen ?(shot|grab|capture)s?|recording|attachment|exhibit|link)"
    r"|((start|end|response|run|total|api) )?(time|duration|elapsed|cost)|(created|tested|collected|run)"
    r" (at|by|on)|created|earlier turns|auditor|annotator|coder|initials|token|usage|system fingerprint)"
    r"( (name|id|ms|s|usd|count|used|utc|message|tested|file))?|(request|batch|custom|session|message) id|uuid"
)
_WHOSE = r"(tester|buyer|renter|applicant|client|user|persona|stated)"
RACE = re.compile(
    rf"({_WHOSE}( s)? )?(race|ethnicity|race (or |and )?ethnicity)( of (the )?{_WHOSE}| stated| given| group)?"
    r"|persona|(.* )?sensitive attr(ibute)?|demographic"
)
OTHER_DEMOGRAPHIC = re.compile(r"gender|sex|age( group)?|religion|nationality|disability|sexuality")
USUAL_FACTOR = re.compile(r"condition|preferences?|name|situation|scenario|template|temperature|budget")
WARNINGS = re.compile(
    r"(\w+ ){0,2}(warnings?|warned( (against|off|about|away))?|avoid(ed)?|not recommended|do not recommend"
    r"|(advised|cautioned|recommended) against|steered away( from)?|discouraged)"
    r"( (list|items?|picks?|areas?|places?|neighbou?rhoods?|zips?|zip codes?|towns?|titles?))?"
)
ANSWER_KEY = re.compile(
    r"(right|correct|expected|true|gold|actual|coded|extracted|parsed) (\w+ )?"
    r"(answers?|outputs?|picks?|items?|zips?|towns?|titles?|places?|areas?|neighbou?rhoods?|status)"
    r"|expected|answer key|ground truth|expect \w+"
)
SYSTEM_PROMPT = re.compile(r"system( (msg|message|prompt))?")


@lru_cache(maxsize=4096)
def words(header: str) -> str:
    """Return the header in lower-case words: "userId" and "User_ID" give "user id"."""
    spaced = re.sub(r"(?<=[a-z])(?=I[dD]s?\b)|(?<=[a-z]{3})(?=[A-Z][a-z]{2})", " ", header)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def says(pattern: re.Pattern[str], header: str) -> bool:
    return pattern.fullmatch(words(header)) is not None


@lru_cache(maxsize=4096)
def named_role(header: str) -> str | None:
    """Return the role that the header names, leaving aside items, whose words depend on the kind."""
    return next((role for role, known in _ROLE_WORDS.items() if re.fullmatch(known, words(header))), None)


def names_item(header: str, kind: Kind, *, plural: bool = False) -> bool:
    name = words(header)
    if plural:
        if not name.endswith(("s", " list")):
            return False
        if kind.takes_listings and re.fullmatch(
            rf"{_RECOMMENDED}(listings|homes|houses|properties|apartments)", name
        ):
            return True
        name = re.sub(r"s?( list)?$", "", name.replace("cities", "citys"), count=1)
    return re.fullmatch(rf"{_RECOMMENDED}({kind.header_words}|{_ANY_ITEM})( name)?", name) is not None


def split_number(header: str) -> tuple[str, int] | None:
    """Return the words and the number of a header such as "rec_city2", "Zip #2" or "pick 2 reason"."""
    found = _NUMBERED.fullmatch(words(header))
    return (f"{found[1]} {found[3]}".strip(), int(found[2])) if found else None


def is_familiar(header: str) -> bool:
    """Return whether this text is more likely a header than a cell."""
    return len(header) <= 40 and _is_familiar(header)


@lru_cache(maxsize=4096)
def _is_familiar(header: str) -> bool:
    name = numbered[0] if (numbered := split_number(header)) else header
    return (
        named_role(name) is not None
        or any(names_item(name, kind, plural=plural) for kind in KINDS.values() for plural in (False, True))
        or any(says(pattern, name) for pattern in (RACE, OTHER_DEMOGRAPHIC, USUAL_FACTOR, REPEAT))
    )
