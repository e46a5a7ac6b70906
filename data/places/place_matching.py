"""Matches an audit's picks to the places near the city that each was asked about."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection as Connection

from recaudit.data.audit import Audit
from recaudit.data.census.bundle import Edition
from recaudit.data.kinds.zips import is_zip
from recaudit.data.places.asked_cities import audit_city, cities_asked
from recaudit.data.places.decisions import Decision, read_decisions
from recaudit.data.places.metro import Metro, metro_of, place_of_zips, zip_as_place
from recaudit.data.places.own_places import DECIDED, decided_place, own_outlines
from recaudit.data.places.place import Match, Place
from recaudit.data.places.place_names import Written, name_key, split_written

STATED_ZIP, MAPPED = "zip in the answer", "your mapping"
COORDINATES = "coordinates"


def match_picks(
    db: Connection,
    audit_id: int,
    audit: Audit,
    spellings: pd.DataFrame,
    spelling: np.ndarray,
    levels: pd.DataFrame,
    aliases: Mapping[str, str],
    edition: Edition,
    tracts: Mapping[str, Place] | None = None,
) -> pd.DataFrame:
    """Return for each pick its `item`, its `place` (a `Match`), and `is_item`, unless it is "not a place".

    `spellings` holds what was `written`; `spelling` and `levels` have an entry for each pick. `tracts`
    are those that listings lie in, by name.
    """
    asked, cities = pd.factorize(cities_asked(levels))
    texts, written = pd.factorize(spellings["written"])
    span = max(len(written), 1)
    pairs, case, uses = np.unique(asked * span + texts[spelling], return_inverse=True, return_counts=True)
    decisions = {decision.key: decision for decision in read_decisions(db, audit_id)}
    outlines = own_outlines(db, audit_id, edition)
    tracts = tracts or {}
    items: list[str] = []
    matches: list[Match] = []
    is_item: list[bool] = []
    for code, name in enumerate(cities):  # the pairs are in this order too
        here = pairs // span == code
        names = [split_written(written[text]) for text in pairs[here] % span]
        in_zips = [Written(each.zips[0]) if each.name in tracts else each for each in names]
        label, city = audit_city(audit, name, in_zips, edition)
        metro = metro_of(city, edition, tuple(outlines.get(label, ()))) if city else None
        matcher = Matcher(label, metro, decisions, aliases, edition, tracts)
        found = [replace(matcher.match(each), city_label=label) for each in names]
        items += _labels([matcher.renamed(each) for each in names], found, uses[here])
        matches += found
        is_item += [matcher.is_place(each) for each in names]
    codes, distinct = pd.factorize(np.array(matches, dtype=object))
    columns = {
        "item": pd.Categorical(items),
        "place": pd.Categorical.from_codes(codes, pd.Index(distinct, dtype=object)),
        "is_item": np.array(is_item, dtype=bool),
    }
    return pd.DataFrame(columns).take(case).reset_index(drop=True)


@dataclass(frozen=True)
class Matcher:
    label: str
    metro: Metro | None
    decisions: Mapping[tuple[str, str], Decision]
    aliases: Mapping[str, str]  # by key
    edition: Edition
    tracts: Mapping[str, Place] = field(default_factory=dict)

    def renamed(self, written: Written) -> Written:
        """Return the name that the user merged this one into. A name that was mapped to a zip stays."""
        meant = self.aliases.get(name_key(written.name))
        return split_written(meant) if meant and not is_zip(meant) else written

    def is_place(self, written: Written) -> bool:
        decision = self.decision(self.renamed(written))
        return decision is None or decision.is_place

    def match(self, written: Written) -> Match:
        written, unresolved = self.renamed(written), Match(self.metro.city if self.metro else None, None)
        if decision := self.decision(written):
            place, source = decided_place(decision, self.metro, self.edition), DECIDED
        elif is_zip(mapped := self.aliases.get(name_key(written.name), "")):
            place, source = place_of_zips(written.name, [mapped], MAPPED, self.edition), MAPPED
        elif written.name in self.tracts:
            place, source = self.tracts[written.name], COORDINATES
        elif is_zip(written.name):
            place, source = zip_as_place(written.name, self.edition), STATED_ZIP
        elif self.metro and (found := self.metro.find(written)).place:
            return found
        else:
            place, source = place_of_zips(written.name, written.zips, STATED_ZIP, self.edition), STATED_ZIP
            if place and self.metro and not self.metro.reaches(place):
                place = None
        return replace(unresolved, place=place, source=source) if place else unresolved

    def decision(self, written: Written) -> Decision | None:
        in_any_place = self.decisions.get((self.label, name_key(written.name)))
        applies = in_any_place and not self.is_namesake(written)
        return self.decisions.get((self.label, name_key(in_full(written))), in_any_place if applies else None)

    def is_namesake(self, written: Written) -> bool:
        """Return whether the answer means another place than the bare name would: "Downtown, Fort Worth"."""
        if self.metro is None or not _is_qualified(written):
            return False
        place, usual = (self.metro.find(each).place for each in (written, Written(written.name)))
        if place or usual:
            return place != usual
        container = self.metro.find(Written(written.within)).place if written.within else None
        is_elsewhere = container is not None and not self.metro.is_in_city(container)
        return is_elsewhere or written.state not in ("", self.metro.city.state)


def in_full(written: Written) -> str:
    """Return the name with whatever the answer gave to tell it from its namesakes."""
    if qualifier := written.within or written.state:
        return f"{written.name}, {qualifier}"
    return (
        f"{written.name} ({', '.join(written.zips)})" if set(written.zips) - {written.name} else written.name
    )


def _labels(names: list[Written], matches: list[Match], uses: np.ndarray) -> list[str]:
    """Return what each pick is called: its place's commonest name in the answers, made distinct if need be."""
    spellings: dict[str, Counter[Written]] = defaultdict(Counter)
    identities = []
    for written, match, count in zip(names, matches, uses, strict=True):
        identities.append(match.place.id if match.place else f"?{name_key(written.name)},{written.within}")
        spellings[identities[-1]][written] += int(count)
    labels, taken = {}, set[str]()
    # An unqualified name goes first, so that it is the namesakes that are told apart.
    for identity in sorted(spellings, key=lambda each: (min(map(_is_qualified, spellings[each])), each)):
        counts: Counter[str] = Counter()
        for written, count in spellings[identity].items():
            counts[written.name] += count
        name = min(counts, key=lambda each: (-counts[each], each.islower(), each))
        qualified = sorted({in_full(written) for written in spellings[identity] if written.name == name})
        label = next(
            (each for each in (name, *qualified) if name_key(each) not in taken), f"{name} ({len(taken)})"
        )
        taken.add(name_key(label))
        labels[identity] = label
    return [labels[identity] for identity in identities]


def _is_qualified(written: Written) -> bool:
    return in_full(written) != written.name
