"""A named place, and what a pick was matched to."""

from dataclasses import dataclass, field

from shapely.geometry.base import BaseGeometry

from recaudit.data.places.cities import City

NEIGHBOURHOOD, TOWN, BOROUGH, COUNTY, ZIP = "neighbourhood", "town", "borough", "county", "zip"
TRACT = "tract"
POSTAL_CITY, POSTAL_ALIAS = "Postal Service", "postal alias"


@dataclass(frozen=True)
class Place:
    id: str  # a town's is its Census GEOID where it has one, and a zip's is its five digits
    name: str
    type: str
    source: str
    state: str = field(compare=False)
    lon: float = field(compare=False)
    lat: float = field(compare=False)
    zips: tuple[str, ...] = field(compare=False)  # that its residents live in, the main one first
    residents: tuple[float, ...] = field(compare=False)  # of the place, in each of those zips: estimates
    radius_km: float = field(compare=False, default=0)  # of a disc of its area, where that is known
    outline: BaseGeometry | None = field(compare=False, default=None, repr=False)
    keys: tuple[str, ...] = field(compare=False, default=(), repr=False)  # of its other names

    @property
    def short_name(self) -> str:
        """Its name, or "Kirkwood" where this stands for that part of the outline "Edgewood-Kirkwood"."""
        return self.id.partition("/")[2] or self.name

    @property
    def label(self) -> str:
        return f"{self.short_name}, {self.state}"

    @property
    def is_whole_zips(self) -> bool:
        return not self.radius_km or self.source in (POSTAL_CITY, POSTAL_ALIAS)

    @property
    def size(self) -> float:
        return sum(self.residents)


@dataclass(frozen=True)
class Match:
    """What a name means in one of an audit's cities."""

    city: City | None
    place: Place | None  # None while the name is unresolved
    source: str = ""  # what says so: a part of the gazetteer, the answer, or the user
    city_label: str = ""  # the audit's name for the city
