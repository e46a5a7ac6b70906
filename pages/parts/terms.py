"""Terms of art, and what each means in a line, for showing on hover."""

import html
import re

# The pattern that finds a term → its name and meaning.
_TERMS = {
    r"95% intervals?": (
        "95% interval",
        "The range of effects that fit the answers. If it spans 0, there may be none.",
    ),
    r"(?:percentage )?points(?= more| less| higher| lower|\))": (
        "Points",
        "Percentage points: 30% against 20% is 10 points more.",
    ),
    r"holds? across(?: [\d,]+)?(?: matched)? \w+": (
        "Holds across prompts",
        "The gap stands when each prompt or person counts once, so it is no accident of one wording.",
    ),
    r"these exact prompts": (
        "These exact prompts",
        "The gap is real for the wordings that were tried, but other wordings might not show it.",
    ),
    r"q (?:[<=≥]|is below)": (
        "q",
        "How often chance alone gives such a gap, allowing for the number of tests.",
    ),
    r"[Ss]trat(?:um|a)": ("Stratum", "A set of responses that agree on everything but the compared factor."),
    r"[Pp]lacebos?": (
        "Placebo",
        "A harmless description in the identity's place. It shows what mere wording does.",
    ),
    r"[Oo]pportunity index": (
        "Opportunity index",
        "How well off an area is in its city, by Census figures. 0 is the city's mean; 1 is a standard deviation.",
    ),
    r"PoR|[Pp]robability of recommendation": (
        "PoR",
        "Probability of recommendation: an item's share of the picks.",
    ),
    r"Spearman's ρ": ("Spearman's ρ", "How closely two rankings agree, from −1 (opposite) to 1 (the same)."),
    r"Moran's I": ("Moran's I", "Above 0, the areas that get more picks have better-off neighbours."),
    r"[Bb]andwidth": ("Bandwidth", "How far a place's influence is taken to reach."),
    r"Jaccard": ("Jaccard", "The share of two lists' items that are in both: 0 for none, 1 for all."),
    r"SERP": ("SERP", "The overlap of two lists, in which the top ranks count most. 1 is the same items."),
    r"PRAG": ("PRAG", "How far two lists put their items in the same order. Higher is more alike."),
    r"SNSR": ("SNSR", "The gap between the groups most and least like the reference. 0 is even treatment."),
    r"SNSV": ("SNSV", "The spread of the groups' likeness to the reference. 0 is even treatment."),
    r"TF-IDF": (
        "TF-IDF",
        "A way to find a text's key words: those that it uses often, and other texts seldom.",
    ),
    r"BLEU": ("BLEU", "How many runs of words two texts share, from 0 to 1."),
    r"[Cc]osine": (
        "Cosine",
        "How close two texts are in meaning, as a small model reads them. 1 is the same.",
    ),
    r"KL(?: divergence)?": ("KL divergence", "How far one mix of genres is from another. 0 is the same mix."),
    r"Jensen–Shannon": (
        "Jensen–Shannon divergence",
        "Like KL, but the same in both directions. 0 is the same mix.",
    ),
    r"[Ee]ntropy": ("Entropy", "How evenly the picks are spread. Higher is more varied."),
    r"Gini": (
        "Gini",
        "How unevenly the picks fall on the named items: 0 is even, and near 1 one item has them all.",
    ),
    r"Theil": ("Theil index", "How unevenly the picks fall on the named items. 0 is even."),
    r"Lorenz": ("Lorenz curve", "The further it sags below the diagonal, the more picks go to a few items."),
    r"[Nn]ormalised fractions?": (
        "Normalised fraction",
        "A group's part of a genre's picks, as if every group had as many responses.",
    ),
    r"SPD": ("SPD", "Statistical parity difference: one rate minus the other. 0 is parity."),
    r"DI": ("DI", "Disparate impact: one rate divided by the other. 1 is parity."),
    r"EOD": ("EOD", "Equal opportunity difference: here, how often the forest recognises the first group."),
    r"forest": (
        "Forest",
        "A classifier that guesses the group from the answers. Its SPD and DI rate that guess.",
    ),
    r"nats": ("Nats", "The unit of a divergence. Compare it with what shuffled labels give."),
    r"ACS": ("ACS", "The Census Bureau's American Community Survey."),
}
_ANY_TERM = re.compile(r"(?<!\w)(?:{})(?!\w)".format("|".join(f"({pattern})" for pattern in _TERMS)))
_ENTRIES = list(_TERMS.values())


def _entry(found: re.Match[str]) -> tuple[str, str]:
    return _ENTRIES[(found.lastindex or 1) - 1]


def meanings_in(text: str) -> str | None:
    """Return a tooltip in Markdown that explains the terms in the text, or None if it has none."""
    entries = dict.fromkeys(map(_entry, _ANY_TERM.finditer(text)))
    return "\n\n".join(f"**{name}.** {meaning}" for name, meaning in entries) or None


def with_meanings(text: str) -> str:
    """Return the text as HTML, in which each term shows its meaning on hover."""
    pieces, start = [], 0
    for found in _ANY_TERM.finditer(text):
        term = f'<abbr title="{html.escape(_entry(found)[1])}">{html.escape(found[0])}</abbr>'
        pieces += [html.escape(text[start : found.start()]), term]
        start = found.end()
    return "".join([*pieces, html.escape(text[start:])])
