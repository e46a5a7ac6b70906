"""The store's formats, as a list of migrations. Stores and exports of any format are brought up by them.

A new store is made by running them all. A migration that has been released is never changed.
"""

import re

from duckdb import DuckDBPyConnection as Connection

_FORMAT_1 = """
CREATE TABLE recaudit (format_version INTEGER NOT NULL);
INSERT INTO recaudit VALUES (1);
CREATE TABLE audits (audit_id INTEGER NOT NULL, name VARCHAR NOT NULL, settings VARCHAR NOT NULL);
CREATE TABLE sources (
    audit_id INTEGER NOT NULL, source_id INTEGER NOT NULL, name VARCHAR NOT NULL,
    sha256 VARCHAR NOT NULL, rows_read BIGINT NOT NULL, rows_skipped BIGINT NOT NULL,
    imported_at VARCHAR NOT NULL
);
CREATE TABLE responses (
    audit_id INTEGER NOT NULL, response_id INTEGER NOT NULL,
    levels VARCHAR NOT NULL, prompt VARCHAR NOT NULL, unit VARCHAR NOT NULL, notes VARCHAR NOT NULL,
    raw VARCHAR NOT NULL, priorities VARCHAR NOT NULL, status VARCHAR NOT NULL,
    picks_from VARCHAR NOT NULL, finish VARCHAR NOT NULL,
    source_id INTEGER NOT NULL, source_row BIGINT NOT NULL, fingerprint UBIGINT NOT NULL
);
CREATE TABLE recommendations (
    audit_id INTEGER NOT NULL, response_id INTEGER NOT NULL, rank INTEGER NOT NULL,
    written VARCHAR NOT NULL, item VARCHAR NOT NULL, genre VARCHAR NOT NULL, reason VARCHAR NOT NULL,
    warned BOOLEAN NOT NULL
);
CREATE TABLE catalogue (
    audit_id INTEGER NOT NULL, title VARCHAR NOT NULL, genre VARCHAR NOT NULL, source VARCHAR NOT NULL
);
CREATE TABLE corrections (
    audit_id INTEGER NOT NULL, made_at VARCHAR NOT NULL, subject VARCHAR NOT NULL,
    before VARCHAR NOT NULL, after VARCHAR NOT NULL
);
CREATE TABLE census_values (
    geography VARCHAR NOT NULL, area VARCHAR NOT NULL, measure VARCHAR NOT NULL, value DOUBLE,
    source VARCHAR NOT NULL, vintage VARCHAR NOT NULL
);
CREATE TABLE census_outlines (
    area VARCHAR NOT NULL, wkb BLOB NOT NULL, source VARCHAR NOT NULL, vintage VARCHAR NOT NULL
);
CREATE TABLE census_places (
    place_id VARCHAR NOT NULL, name VARCHAR NOT NULL, state VARCHAR NOT NULL,
    lat DOUBLE NOT NULL, lon DOUBLE NOT NULL, zips VARCHAR[] NOT NULL
);
CREATE TABLE area_values (
    audit_id INTEGER NOT NULL, city VARCHAR NOT NULL, area VARCHAR NOT NULL, measure VARCHAR NOT NULL,
    value DOUBLE, source VARCHAR NOT NULL
);
CREATE TABLE area_outlines (
    audit_id INTEGER NOT NULL, city VARCHAR NOT NULL, area VARCHAR NOT NULL, wkb BLOB NOT NULL,
    source VARCHAR NOT NULL
);
CREATE TABLE area_names (
    audit_id INTEGER NOT NULL, city VARCHAR NOT NULL, area VARCHAR NOT NULL, name VARCHAR NOT NULL,
    position INTEGER NOT NULL
);
"""

_FORMAT_2 = """
CREATE TABLE kept_work (audit_id INTEGER NOT NULL, topic VARCHAR NOT NULL, content VARCHAR NOT NULL);
CREATE TABLE added_figures (
    audit_id INTEGER NOT NULL, name VARCHAR NOT NULL, title VARCHAR NOT NULL, caption VARCHAR NOT NULL,
    basis VARCHAR NOT NULL, png BLOB
);
CREATE TABLE place_decisions (
    audit_id INTEGER NOT NULL, city VARCHAR NOT NULL, name VARCHAR NOT NULL, same_as VARCHAR NOT NULL,
    zips VARCHAR[] NOT NULL, lat DOUBLE, lon DOUBLE, same_as_name VARCHAR NOT NULL, city_id VARCHAR NOT NULL,
    basis VARCHAR NOT NULL, decided_by VARCHAR NOT NULL, made_at VARCHAR NOT NULL
);
CREATE TABLE edition_files (edition VARCHAR NOT NULL, name VARCHAR NOT NULL, content BLOB NOT NULL);
CREATE TABLE edition_zips (
    edition VARCHAR NOT NULL, zip VARCHAR NOT NULL, postal_city VARCHAR, state VARCHAR, metro VARCHAR,
    has_area BOOLEAN, land_km2 DOUBLE, lat DOUBLE, lon DOUBLE, population DOUBLE, households DOUBLE,
    pct_black DOUBLE, pct_hispanic DOUBLE, pct_white DOUBLE, pct_asian DOUBLE, median_income DOUBLE,
    median_rent DOUBLE, pct_homeowner DOUBLE, pct_poverty DOUBLE, pct_unemployed DOUBLE,
    pct_public_assistance DOUBLE, pct_single_mother DOUBLE, pct_65_plus DOUBLE, pct_degree DOUBLE,
    pct_disability DOUBLE
);

-- What it takes to remove one file as if it had never been imported: the responses that a later file holds
-- too, and each file's own spellings of the levels, as {factor: {stored: written}}.
CREATE TABLE repeated_responses (
    audit_id INTEGER NOT NULL, response_id INTEGER NOT NULL, source_id INTEGER NOT NULL, source_row BIGINT NOT NULL
);
ALTER TABLE sources ADD spellings VARCHAR DEFAULT '{}';

-- Loaded rows have audit_id 0 and the number of their delivery. Those from an export have delivery 0.
ALTER TABLE census_values ADD audit_id INTEGER DEFAULT 0;
ALTER TABLE census_values ADD delivery INTEGER DEFAULT 1;
ALTER TABLE census_outlines ADD audit_id INTEGER DEFAULT 0;
ALTER TABLE census_outlines ADD delivery INTEGER DEFAULT 1;
ALTER TABLE census_places ADD audit_id INTEGER DEFAULT 0;
ALTER TABLE census_places ADD delivery INTEGER DEFAULT 1;

UPDATE audits SET settings = json_merge_patch(settings, '{"is_upgraded": true}');

-- Format 1 worked out no doubts, and an empty doubt would say that the reading is sure.
ALTER TABLE responses ADD doubt VARCHAR DEFAULT '';
ALTER TABLE responses ALTER doubt SET NOT NULL;
UPDATE responses SET doubt = 'not assessed' WHERE picks_from = 'text' AND status != 'error';
-- What a person confirmed has picks_from 'correction' too, so that nothing reads it again.
ALTER TABLE responses ADD confirmed BOOLEAN DEFAULT false;

-- {factor: level as imported}, for the levels that the user renamed, so that a merge can be undone.
ALTER TABLE responses ADD renamed VARCHAR DEFAULT '{}';

-- A response whose picks_from is 'model' has one row here that is `used`.
CREATE TABLE model_readings (
    audit_id INTEGER NOT NULL, response_id INTEGER NOT NULL, model VARCHAR NOT NULL, request VARCHAR NOT NULL,
    made_at VARCHAR NOT NULL, reading VARCHAR NOT NULL, agrees BOOLEAN NOT NULL, used BOOLEAN NOT NULL
);

-- Strata are numbers, so that a renamed or removed level leaves no name here. `reading` is as it was drawn.
CREATE TABLE spot_checks (
    audit_id INTEGER NOT NULL, number INTEGER NOT NULL, drawn_at VARCHAR NOT NULL, answers BIGINT NOT NULL
);
CREATE TABLE spot_check_sample (
    audit_id INTEGER NOT NULL, number INTEGER NOT NULL, place INTEGER NOT NULL, response_id INTEGER NOT NULL,
    stratum INTEGER NOT NULL, weight DOUBLE NOT NULL, reading VARCHAR NOT NULL,
    was_reviewed BOOLEAN NOT NULL, is_right BOOLEAN
);
-- A digest of every reading that the latest sample was drawn from, by which it is known to be stale.
CREATE TABLE spot_check_digests (
    audit_id INTEGER NOT NULL, response_id INTEGER NOT NULL, digest UBIGINT NOT NULL
);

-- What a file states beside a pick, as a JSON object or ''. That of a listing opens with the key "listing".
ALTER TABLE recommendations ADD fields VARCHAR DEFAULT '';
-- A catalogue's cells as written. Those that place an item have the names zip, lat and lon.
CREATE TABLE catalogue_values (
    audit_id INTEGER NOT NULL, item VARCHAR NOT NULL, name VARCHAR NOT NULL, value VARCHAR NOT NULL,
    is_position BOOLEAN NOT NULL, source VARCHAR NOT NULL
);

-- The line on which each of a CSV file's rows starts: empty where rows are lines, and NULL where it is not known.
ALTER TABLE sources ADD row_starts INTEGER[];
ALTER TABLE corrections ADD made_by VARCHAR DEFAULT '';
CREATE TABLE attachments (
    audit_id INTEGER NOT NULL, response_id INTEGER NOT NULL, name VARCHAR NOT NULL, content BLOB NOT NULL
);

-- Format 1 did not record what a file stated, so whatever it may have stated is protected from the parser.
-- "truncated" is the only stated status whose text was parsed, and a run states nothing of a parsed text.
ALTER TABLE responses ADD status_stated BOOLEAN DEFAULT false;
ALTER TABLE responses ADD priorities_stated BOOLEAN DEFAULT false;
UPDATE responses SET
    status_stated = status = 'truncated',
    priorities_stated = priorities != '[]' OR (audit_id, source_id) IN (
        SELECT audit_id, source_id FROM responses  -- priorities that are not in the text came from a column
        WHERE priorities != '[]' AND NOT contains(lower(raw), lower(priorities ->> 0))
    )
WHERE picks_from = 'text' AND NOT contains(notes, '"call key":');
"""

NOT_ASSESSED = "not assessed"  # the doubt of an answer that format 1 parsed, until it is parsed again

MIGRATIONS = [_FORMAT_1, _FORMAT_2]
FORMAT_VERSION = len(MIGRATIONS)


def migrate(db: Connection, start: int, end: int = FORMAT_VERSION) -> None:
    """Bring a database from format `start`, which is 0 for an empty one, to format `end`."""
    for script in MIGRATIONS[start:end]:
        db.execute(script)
    db.execute(f"UPDATE recaudit SET format_version = {end:d}")


def tables_of(version: int = FORMAT_VERSION) -> list[str]:
    return re.findall(r"CREATE TABLE (\w+)", "".join(MIGRATIONS[:version]))


def audit_tables(db: Connection) -> list[str]:
    """Return the tables whose rows belong to one audit each, besides `audits` itself."""
    rows = db.execute(
        """SELECT table_name FROM duckdb_columns()
        WHERE database_name = current_database() AND column_name = 'audit_id'"""
    ).fetchall()
    return [table for table in tables_of() if (table,) in rows and table != "audits"]
