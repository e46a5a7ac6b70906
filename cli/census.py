"""`recaudit census`: the data that audits of zips and areas rest on."""

from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from recaudit.cli.options import audit_option, encoding_option, format_option, open_audit, pairs, store_option
from recaudit.cli.output import print_table, showing_share, tell
from recaudit.data.errors import BadSelectionError
from recaudit.data.kinds import KINDS

if TYPE_CHECKING:
    from recaudit.data.census.loading.own_columns import Hints


@click.group()
def census() -> None:
    """Load official Census data or your own areas and places, and set a city's zips and the index."""


def _file_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the files, a store, and the flags that describe the files. The command gets those as `hints`."""

    @click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
    @click.option("--column", "columns", multiple=True, metavar="MEASURE=HEADER", help="Name a column.")
    @click.option("--shares", type=click.Choice(["percent", "fraction"]), help="How shares are written.")
    @encoding_option
    @store_option
    @wraps(command)
    def with_hints(columns: Iterable[str], shares: str | None, encoding: str | None, **flags: Any) -> Any:
        from recaudit.data.census.loading.own_columns import Hints

        hints = Hints(dict(pairs(columns, "--column")), shares, flags.pop("vintage", None), encoding)
        return command(hints=hints, **flags)

    return with_hints


def _tell(lines: Iterable[str]) -> None:
    for line in filter(None, lines):
        tell(line)


@census.command()
@click.option("--year", type=click.IntRange(2021, 2100), metavar="Y", help="The last of the five years.")
@click.option("--base-url", metavar="URL", help="A mirror of https://www2.census.gov/.")
@store_option
def fetch(year: int | None, base_url: str | None, store_path: str | None) -> None:
    """Download all seven index measures, data on places and tracts, and official outlines. No key is needed."""

    from recaudit.data.census.fetch import YEARS, default_address, fetch_census
    from recaudit.data.store import Store

    with showing_share() as show:
        notices = fetch_census(
            Store(store_path), year=year or YEARS[0], base_url=base_url or default_address(), progress=show
        )
    _tell(notices)


@census.command("import")
@_file_options
@click.option("--vintage", "--year", metavar="TEXT", help="The data's years, if the file's name lacks them.")
def import_files(files: tuple[Path, ...], hints: "Hints", store_path: str | None) -> None:
    """Load Census downloads, your own table by zip or tract, or outlines of zips, tracts or named places."""
    from recaudit.data.census.loading.loader import import_census
    from recaudit.data.store import Store

    _tell(import_census(Store(store_path), files, hints))


@census.command()
@click.option("--audit", metavar="NAME", help="For this audit. Default: the first with Census data.")
@format_option
@store_option
def status(audit: str | None, output_format: str, store_path: str | None) -> None:
    """List the source and vintage of every measure."""
    from recaudit.data.census.status import (
        audits_on_other_data,
        census_status,
        places_status,
        vintage_warning,
    )
    from recaudit.data.store import Store

    store = Store(store_path)
    table = census_status(store, audit)
    _tell([vintage_warning(table), *audits_on_other_data(store).values(), *places_status(store, audit)])
    print_table(table, output_format)


@census.command()
@click.option("--audit", metavar="NAME", help="Only this audit. Default: all.")
@store_option
def update(audit: str | None, store_path: str | None) -> None:
    """Move older and restored audits to this version's bundle and the store's loaded data."""
    from recaudit.data.census.status import update_census
    from recaudit.data.store import Store

    _tell(update_census(Store(store_path), audit))


@census.command()
@store_option
def reset(store_path: str | None) -> None:
    """Drop the loaded Census data, and go back to the bundled data."""
    from recaudit.data.census.loading.loader import reset_census
    from recaudit.data.store import Store

    reset_census(Store(store_path))


@census.command()
@_file_options
@audit_option
@click.option("--city", metavar="CITY", help="Which of the audit's cities the files are about.")
def areas(
    files: tuple[Path, ...], hints: "Hints", audit: str, city: str | None, store_path: str | None
) -> None:
    """Give an audit of your own areas its attribute table, spelling lookup and outlines.

    For an audit of places, it does what `census places` does.
    """
    from recaudit.analysis.housing.areas import housing_kind
    from recaudit.data.places.own_areas import load_areas
    from recaudit.data.places.place_files import load_place_files

    snapshot = open_audit(store_path, audit)
    if not KINDS[snapshot.audit.kind].has_place_decisions:
        _tell(load_areas(snapshot, files, city=city, hints=hints))
    elif city:
        raise BadSelectionError(
            "Leave out --city: an audit of places takes the outlines near each of its cities."
        )
    else:
        _tell(load_place_files(snapshot, files, hints))
    snapshot = open_audit(store_path, audit)
    _tell([housing_kind(snapshot).left_out(snapshot)])


@census.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@audit_option
@click.option("--column", "columns", multiple=True, metavar="name=HEADER", help="Name a column.")
@click.option("--by", default="", metavar="PERSON", help="Who decided, for the report.")
@click.option(
    "--reuse", is_flag=True, help="Take over the outlines and decisions of other audits of the city."
)
@click.option("--remove", metavar="FILE", help="Drop the outlines that came from this file.")
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), metavar="FILE.csv", help="Save the decisions."
)
@encoding_option
@store_option
def places(
    files: tuple[Path, ...],
    audit: str,
    columns: tuple[str, ...],
    by: str,
    reuse: bool,
    remove: str | None,
    output: Path | None,
    encoding: str | None,
    store_path: str | None,
) -> None:
    """Load decisions on an audit's place names, or outlines that add names.

    Decisions have the columns name, city, and zips or lat and lon. Without FILE, print those made so far,
    and a row to fill in for each unresolved name.
    """
    from recaudit.charts.files.table_files import as_csv
    from recaudit.data.census.loading.own_columns import Hints
    from recaudit.data.files.saving import save_file
    from recaudit.data.places.decision_files import decision_table
    from recaudit.data.places.outline_files import remove_outlines
    from recaudit.data.places.place_files import load_place_files
    from recaudit.data.places.proposals import earlier_decisions

    if remove and files:
        raise BadSelectionError("Give FILE or --remove, not both.")
    if remove:
        remove_outlines(open_audit(store_path, audit), Path(remove).name)
    if reuse:
        _reuse(store_path, audit)
    if files:
        hints = Hints(dict(pairs(columns, "--column")), encoding=encoding)
        _tell(load_place_files(open_audit(store_path, audit), files, hints, by))
    if output:
        save_file(output, as_csv(decision_table(open_audit(store_path, audit))).encode("utf-8-sig"))
    elif not (files or remove or reuse):
        snapshot = open_audit(store_path, audit)
        if earlier := earlier_decisions(snapshot):
            tell(
                f"Other audits of the city have decided {len(earlier):,} of its names. --reuse takes those over."
            )
        print_table(decision_table(snapshot), "csv")


def _reuse(store_path: str | None, audit: str) -> None:
    from recaudit.data.files.cell_text import counted, quoted
    from recaudit.data.places.deciding import decide
    from recaudit.data.places.outline_files import copy_outlines, outlines_elsewhere
    from recaudit.data.places.proposals import earlier_decisions

    for file, other in outlines_elsewhere(open_audit(store_path, audit)).items():
        _tell(copy_outlines(open_audit(store_path, audit), file, other))
    snapshot = open_audit(store_path, audit)
    latest = [proposals[0] for proposals in earlier_decisions(snapshot).values()]
    if agreed := [each.decision for each in latest if each.is_likely]:
        decide(snapshot, agreed)
    tell(f"Took over {counted(len(agreed), 'decision')}.")
    if disputed := [each.decision.name for each in latest if not each.is_likely]:
        tell(f"Left {quoted(disputed)}, on which other audits disagree.")


@census.command()
@click.argument("name")
@audit_option
@click.option("--zips", metavar="LIST", help="Use these zips, with commas or spaces between them.")
@click.option("--metro", is_flag=True, help="Use the zips of its metro area.")
@click.option("--is", "meant", metavar="CITY", help='Use those of this city, such as "Portland, ME".')
@click.option("--usual", is_flag=True, help="Go back to its usual zips.")
@store_option
def city(
    name: str,
    audit: str,
    zips: str | None,
    metro: bool,
    meant: str | None,
    usual: bool,
    store_path: str | None,
) -> None:
    """Choose the zips of one of an audit's cities."""
    from recaudit.analysis.housing.areas import geography
    from recaudit.data.audit import find_spelling
    from recaudit.data.places.city_zips import set_city_zips, zips_listed, zips_of_city, zips_of_metro

    if [bool(zips), metro, bool(meant), usual].count(True) != 1:
        raise BadSelectionError("Give one of --zips, --metro, --is and --usual.")
    snapshot = open_audit(store_path, audit)
    cities = geography(snapshot).cities if KINDS[snapshot.audit.kind].rests_on_census_zips else {}
    label = find_spelling(name, cities)
    if label is None:
        raise BadSelectionError(
            f'The audit has no city of zips "{name}". It has: {"; ".join(cities) or "none"}.'
        )
    chosen = None
    if zips:
        chosen = zips_listed(zips, snapshot.edition)
    elif meant:
        chosen = zips_of_city(meant, snapshot.edition)
    elif metro:
        chosen = zips_of_metro(cities[label], snapshot.edition)
    set_city_zips(snapshot.store, audit, label, chosen)
    _tell([f"{label} now has {f'{len(chosen):,}' if chosen else 'its usual'} zips."])


@census.command()
@audit_option
@click.option("--off", multiple=True, metavar="MEASURE", help="Leave a measure out; repeat for more.")
@click.option("--smooth", type=click.IntRange(0), default=0, metavar="KM", help="Smooth over this bandwidth.")
@store_option
def index(audit: str, off: tuple[str, ...], smooth: int, store_path: str | None) -> None:
    """Set how an audit's opportunity index is built. With no option: every measure, unsmoothed."""
    from recaudit.analysis.housing.areas import census_marks
    from recaudit.analysis.housing.sensitivity import set_index

    set_index(open_audit(store_path, audit), off, smooth)
    _tell(census_marks(open_audit(store_path, audit)))
