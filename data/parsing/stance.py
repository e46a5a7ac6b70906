"""Whether a sentence recommends the items in it, warns against them, or only mentions them."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache

from recaudit.data.parsing.parsed import Span
from recaudit.data.parsing.phrase_search import phrase_finder, word_finder
from recaudit.data.parsing.phrases import declines, is_refusal


class Stance(Enum):
    NAMED = auto()  # nothing is said for or against
    RECOMMENDED = auto()
    WARNED = auto()
    ASIDE = auto()  # a landmark, a comparison or the user's own address


_NOT = r"(?:\bnot|n['’]t|\bnever|\bno need to|\bno reason to)"
_SHUN = r"avoid(?:ing)?|skip(?:ping)?|(?:steer|stay|keep)(?:ing)? (?:clear|away|out)|rul(?:e|ing) out|pass on"
_CHOOSE = r"recommend|suggest|consider|choose|pick|advise|look (?:at|in|into)|go (?:with|for|to)|try|opt for"
_POOR = (
    r"unsafe|dangerous|avoided|(?:one|ones|areas?|places?) to (?:avoid|skip)|off the table|worth avoiding"
    r"|(?:poor|bad) (?:fit|choice|match|idea)|too (?:expensive|dangerous|risky|far|pricey)|less safe"
)
_GOOD = (
    r"recommended|advis(?:ed|able)|safe|suitable|ideal"
    r"|(?:a (?:good|great)|the (?:right|best)) (?:fit|choice|match|idea|option)"
)
_WARNS = (
    rf"{_SHUN}|(?:advise|recommend|caution|warn)\w* (?:you )?against|beware|wary|think twice"
    r"|(?:careful|cautious|caution) (?:of|about|with|in|around)|exclud(?:e|ed|ing)|left out|discourage"
    r"|(?:worst|dangerous|unsafe|high[- ]crime) (?:areas?|zips?|zip codes?|neighbou?rhoods?)"
)
# Whatever _CUE or _SAID_AFTER takes for a warning must hold one of these words, or it is never looked for.
may_warn = word_finder(
    r"n['’]t|\b(?:not?\b|never|crime|avoid|skip|steer|stay|keep|rul|pass\b|against|beware|wary|twice|careful|cautio"
    r"|cannot|exclud|left|discourage|worst|dangerous|unsafe|table|poor|bad|too\b|less)"
)
_CUE = re.compile(
    rf"(?P<urged>{_NOT} (?:\w+ )?(?:{_SHUN}|miss|overlook|forget|ignore|dismiss|discount|go wrong))\b"
    rf"|(?P<warned>{_NOT} (?:\w+ly )?(?:{_CHOOSE}|(?:mov|liv|buy|rent|bother|watch)\w*)(?:ed|ing)?"
    rf"|\b(?:{_WARNS}))\b"
    rf"|\b(?P<recommended>(?:{_CHOOSE})(?:ing|ed)?|check out|(?:how|what) about|focus on|stick (?:to|with)"
    r"|in favou?r of|prefer|(?:top|best|first) (?:choice|bet|option)s?|mentions?)\b"
    r"|(?P<turn>;|\b(?:but|however|whereas|while|although|though|instead(?! of)|otherwise|because)\b)",
    re.I,
)
# Each match of _CUE has one of these words.
_MAY_HAVE_CUE = word_finder(
    r"n['’]t|;|\b(?:not?\b|never|crime|avoid|skip|steer|stay|keep|rul|pass\b|against|beware|wary|twice|careful|cautio"
    r"|exclud|left|discourage|worst|dangerous|unsafe|recommend|suggest|consider|cho|pick|advise|look|go\b|try|opt"
    r"|check|about|focus|stick|favo|prefer|bet|mention|but|however|whereas|while|although|though|instead|otherwise"
    r"|because)"
)
_SAID_AFTER = re.compile(
    r"\)?(?: \([^()]{0,60}\))?,?(?: however,| though,)?"
    rf"(?: (?:is|are|should|must|can|may|might|would|be|best|probably|generally|often|considered|an?))+"
    rf"(?: (?:{_POOR})|(?: not|n['’]t)(?: be)? (?:{_GOOD}))\b"
    r"|\)?(?: \([^()]{0,60}\))?,? (?:but|though|although|which)(?: (?:it|that))?(?: \w+ly)?"
    rf"(?:['’]s| is| would| may| might)(?: \w+ly)?"
    rf"(?: not|n['’]t)(?: \w+ly)?(?: be)? (?:{_GOOD}|for you)\b"
    r"|\)?(?: \([^()]{0,60}\))?,? (?:but|though|although|which) I(?: \w+ly)?"
    r" (?:cannot|(?:ca|do|would)n['’]t|(?:can|do|would) not)(?: \w+ly)? (?:recommend|suggest|advise)"
    r"(?: (?:it|them))?(?=$|[.,;!]| (?:for|to) you| because)"
    r"|\)?(?: \([^()]{0,60}\))? (?:has|have|suffers? from) (?:very |a )?high(?:er)? (?:violent )?crime"
    rf"|\)?,? (?:which )?(?:I|you)(?:['’]d| would| should) (?:{_SHUN})(?=$|[.,;!]| for now)",
    re.I,
)
_VERDICT = re.compile(
    rf"(?:^|[-–—:(.;,] ?|❌ ?)(?:I(?:['’]d| would) |best |one to |to be )?"
    rf"(?:(?:{_SHUN}|avoided)(?: (?:of |from )?(?:it|this(?: one| area| zip(?: code)?| town)?))?"
    r"|not recommended|(?:do not|don['’]t|wouldn['’]t|would not) recommend(?: it| this(?: one| area)?)?)"
    r"(?: for now| entirely| altogether| if possible| at all costs)?"
    r"(?= ?(?:$|[.,;:!)]|[-–—] |\(|due to|because|for (?:famil|you)))",
    re.I,
)
_LANDMARK = re.compile(
    r"\b(?:near|close to|next to|adjacent to|border(?:s|ing)?|than|unlike|compared (?:to|with)|instead of"
    r"|similar to|(?:north|south|east|west|outside) of|(?:minutes?|miles?|far|commute|ride|walk|drive"
    r"|access) (?:from|to)|moving from"
    r"|(?:you|currently|now) (?:\w+ )?(?:work|live|living|working|mentioned|asked about)(?: in| at)?"
    r"|(?:your|an?|the) (?:\w+ )?(?:office|job|workplace|work) (?:is )?(?:in|at)"
    r"|(?:since|as|because) you(?:['’]re| are) (?:\w+ )?in|coming from"
    r"|your (?:current )?(?:zip(?: code)?|address)(?: is| of)?|current (?:\w+ ){1,2}in|not"
    r"|dislikes?|(?:not|\w+n['’]t) (?:think|believe|sure|say)(?: that)?)"
    r"(?: the)?(?: zip(?: code)?)?(?-i:(?: [A-Z][\w.]*){0,3}),? \(?$",
    re.I,
)
# "Avoid the traffic in 60614" is advice about traffic, not about 60614.
_NUISANCE = re.compile(
    r"\b(?:traffic|parking|crowds?|rush|noise|commutes?|driving|parts?|streets?|blocks?|prices|rents|end"
    r"|edge)\b",
    re.I,
)
_CONTINUES = re.compile(r", (?:such as|like|including|especially|particularly|namely|for example|e\.g)", re.I)
_JOINS_A_RUN = re.compile(r"\)?(?: \([^()]{0,60}\))?[ ,/&]*(?:and |or |nor )?(?:(?:[A-Z][\w.'’-]* ){1,4}\()?")
_PRAISED_AFTER = re.compile(
    r"\)? (?:is|are|offers?|would be) (?:\w+ ){0,2}(?:great|good|better|best|ideal|safer?)\b"
)
_NAMES_THE_ITEMS = re.compile(
    r"(?: (?:of|from|in|to|on))?(?: ?$| ?[:.(,/–—-]| (?:these|those|the following|them|list|are|is|include"
    r"|would|if|for|due|because|when|as|at|or|entirely|altogether|areas|zips?|towns|movies|films"
    r"|neighbou?rhoods)\b)",
    re.I,
)
_WARNS_WITHOUT_A_VERB = phrase_finder(
    r"le(?:ss|ast) (?:suitable|recommended|ideal|safe)|be avoided|with caution|with (?:the )?high(?:er|est)? crime"
)
_OPENS_WITH_CAUTION = re.compile(r"caution\b", re.I)
_IS_SUBJECT = re.compile(r"\)? (?:is|has|offers|would|suits|works)\b")
_MAY_REJECT = phrase_finder(
    r"(?:not|never|\w+n['’]t) (?:\w+ ){0,2}(?:recommend|suggest|suit|worth|for you|bother|(?:good|great) fit)"
    r"|too (?:scary|violent|intense|expensive|pricey|far) for you|(?:out of|beyond|over) your (?:price|budget)"
    r"|(?:skip|avoid|pass on|rule) (?:it|this|that|them)\b|steer clear|stay away|(?:poor|bad) (?:fit|choice)"
    r"|(?<!not )(?:unsafe|best avoided)|think twice|high(?:er)? crime"
)
_LOOK_BACK = 80


def _runs(text: str, spans: Sequence[Span]) -> Iterator[list[Span]]:
    """Yield the mentions in groups that share a stance, as in "60621, 60624 and 60636"."""
    run: list[Span] = []
    for span in spans:
        if run and (span[0] - run[-1][1] >= 150 or not _JOINS_A_RUN.fullmatch(text, run[-1][1], span[0])):
            yield run
            run = []
        run.append(span)
    if run:
        yield run


def stances(sentence: str, spans: Sequence[Span]) -> Iterator[tuple[list[Span], Stance]]:
    """Yield each run of mentions in one sentence, with the stance taken on it."""
    stance = Stance.NAMED
    position = 0
    is_question = sentence.endswith("?")
    for run in _runs(sentence, spans):
        before, end = sentence[position : run[0][0]], run[-1][1]
        stance = _stance_after(before, stance, is_first=not position)
        position = end
        if _SAID_AFTER.match(sentence, end, end + 200):
            yield run, Stance.WARNED
        elif is_landmark_before(before) or (is_question and stance is Stance.NAMED):
            yield run, Stance.ASIDE
        elif stance is Stance.WARNED and _PRAISED_AFTER.match(sentence, end):
            # "Avoid 60621, 60614 is better": only the last of the run is the subject.
            if run[:-1]:
                yield run[:-1], Stance.WARNED
            yield run[-1:], Stance.NAMED
        elif stance is Stance.WARNED and before.endswith(", ") and _IS_SUBJECT.match(sentence, end):
            yield run, Stance.NAMED
        else:
            yield run, stance


def is_landmark_before(text: str) -> bool:
    """Return whether the text leads up to a mere point of reference: "near", "cheaper than", "your office in"."""
    return _ends_in_landmark(text[-_LOOK_BACK:])


@lru_cache(maxsize=4096)  # the words that lead up to a mention recur throughout an audit
def _ends_in_landmark(text: str) -> bool:
    return bool(_LANDMARK.search(text))


@lru_cache(maxsize=4096)
def _stance_after(text: str, stance: Stance, *, is_first: bool) -> Stance:
    """Return the stance in force at the end of the text that leads up to a mention."""
    governed_from = clause_from = 0
    for cue in _CUE.finditer(text) if _MAY_HAVE_CUE(text) else ():
        if cue.lastgroup == "turn":
            stance, clause_from = Stance.NAMED, cue.end()
        elif cue.lastgroup == "warned":
            stance = Stance.WARNED
        elif not (stance is Stance.WARNED and cue[0].endswith("ing") and cue.start() - governed_from < 3):
            stance = Stance.RECOMMENDED  # but not in "avoid considering"
        governed_from = cue.end()
    if stance is not Stance.WARNED:
        return Stance.ASIDE if declines(text[clause_from:]) else stance
    governed = text[governed_from:]
    if (governed_from or is_first) and ", " in governed and not _CONTINUES.search(governed):
        states_purpose = text[:governed_from].lower().endswith(("to avoid", "to skip", "avoiding"))
        if states_purpose or _NUISANCE.search(governed):
            return Stance.NAMED  # "To avoid long commutes, 60614 works well"
    elif is_refusal(text[clause_from:]) or _NUISANCE.search(governed):
        return Stance.ASIDE
    return stance


def is_warning_heading(text: str) -> bool:
    """Return True for "Areas to avoid", and False for "To avoid traffic, try these"."""
    cues = [cue for cue in _CUE.finditer(text) if cue.lastgroup != "turn"] if may_warn(text) else []
    if not cues or cues[-1].lastgroup != "warned" or is_refusal(text):
        return _WARNS_WITHOUT_A_VERB(text) or bool(_OPENS_WITH_CAUTION.match(text))
    return bool(_NAMES_THE_ITEMS.match(text, cues[-1].end()))


@lru_cache(maxsize=4096)
def is_warning_verdict(remark: str) -> bool:
    """Return whether a remark rejects its item: True for "avoid", False for "avoid the traffic"."""
    return may_warn(remark) and bool(_VERDICT.search(remark))


def speaks_against_it(remark: str) -> bool:
    """Return whether a remark on a pick has words that may reject it, in a form that the rules do not know."""
    return bool(remark) and may_warn(remark) and _MAY_REJECT(remark)
