"""The tables that every kind lists, before and after its own."""

from recaudit.analysis.general import (
    concentration,
    listings,
    loss,
    overlap,
    pick_shares,
    power,
    quality,
    reading,
    refusals,
)
from recaudit.analysis.outcomes import comparison, spread
from recaudit.analysis.reasons import similarity, terms

GENERAL_TABLES = [
    table
    for subject in (listings, pick_shares, concentration, refusals, quality, overlap, power, loss, reading)
    for table in subject.TABLES
] + [*comparison.TABLES, *spread.TABLES]
REASON_TABLES = [*similarity.TABLES, *terms.TABLES]
