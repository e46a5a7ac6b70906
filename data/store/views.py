"""The views for those who open the store with SQL. docs/store.md describes them."""

from duckdb import DuckDBPyConnection as Connection

from recaudit.data.census.zip_table import DESCRIPTIONS, VALUES
from recaudit.data.places.states import STATE_NAMES

# A value that a loaded file gives as missing stays missing, so coalesce() would not do.
_LOADED_OVER_BUNDLED = ", ".join(
    f"CASE WHEN map_contains(given, '{name}') THEN given['{name}'] ELSE {name} END AS {name}"
    for name in VALUES
)
_DESCRIPTIONS = ", ".join(name for name in DESCRIPTIONS if name != "has_area")
_PLACE_AUDITS = """SELECT audit_id, name AS audit, settings ->> 'edition' AS edition,
    coalesce((settings ->> 'census_after')::INTEGER, 0) AS census_after
    FROM audits WHERE (settings ->> 'edition') != ''"""
_STATE_CODES = {spelling.lower(): code for code, name in STATE_NAMES.items() for spelling in (code, name)}
# The state that follows the item in "Portland, ME", which keeps it apart from "Portland, OR".
_WRITTEN_STATE = f"""if(written != p.item AND starts_with(written, p.item),
    MAP {_STATE_CODES!r}[lower(trim(written[length(p.item) + 1:], ' ,.()'))], NULL)"""
# The audit that speaks for the store. One that was restored with its own Census values comes last.
LEADING_AUDIT = f"{_PLACE_AUDITS} ORDER BY census_after > 0, audit_id LIMIT 1"
# The responses whose picks are a model's, whether or not a person has confirmed them since.
MODEL_LABELLED = """SELECT audit_id, response_id, arg_max(model, made_at) AS read_by, max(made_at) AS read_at
    FROM model_readings JOIN responses USING (audit_id, response_id)
    WHERE used AND (picks_from = 'model' OR confirmed) GROUP BY ALL"""


def _zip_attributes(audits: str) -> str:
    return f"""
    WITH chosen AS ({audits}),
    bundled AS (SELECT audit, z.* FROM chosen JOIN edition_zips z USING (edition)),
    latest AS (
        SELECT audit, area AS zip, measure, arg_max_null(value, delivery) AS value
        FROM chosen a JOIN census_values v
            ON v.audit_id = a.audit_id OR (v.audit_id = 0 AND delivery > census_after)
        WHERE geography = 'zip' GROUP BY ALL
    ),
    loaded AS (SELECT audit, zip, map(list(measure), list(value)) AS given FROM latest GROUP BY ALL)
    SELECT audit, zip, {_DESCRIPTIONS}, coalesce(has_area OR given['population'] > 0, false) AS has_area,
        {_LOADED_OVER_BUNDLED}
    FROM bundled FULL JOIN loaded USING (audit, zip)"""


_VIEWS = {
    "audit_zip_attributes": _zip_attributes(_PLACE_AUDITS),
    "zip_attributes": f"SELECT * EXCLUDE (audit) FROM ({_zip_attributes(LEADING_AUDIT)})",
    "audit_responses": f"""
        SELECT a.name AS audit, response_id, levels::JSON AS factors, prompt, unit, status, raw,
            priorities::JSON AS priorities, notes::JSON AS notes, s.name AS source_file, source_row,
            doubt, coalesce(read_by, '') AS read_by
        FROM responses JOIN audits a USING (audit_id) JOIN sources s USING (audit_id, source_id)
            LEFT JOIN ({MODEL_LABELLED}) USING (audit_id, response_id)""",
    "audit_picks": f"""
        WITH merged AS (
            SELECT audit_id, lower(key) AS spelled, value ->> '$' AS meant
            FROM audits, json_each(settings, '$.aliases')
        )
        SELECT audit, response_id, factors, rank, item, written, genre, reason FROM (
            SELECT a.name AS audit, response_id, levels::JSON AS factors, rank, coalesce(meant, p.item) AS item,
                written, genre, reason, nullif(fields, '') ->> 'listing' AS listing, {_WRITTEN_STATE} AS own_state,
                coalesce(own_state, arg_min(own_state, rank) OVER namesakes) AS state
            FROM recommendations p JOIN responses USING (audit_id, response_id) JOIN audits a USING (audit_id)
                LEFT JOIN merged m ON m.audit_id = p.audit_id AND spelled = lower(p.item)
            WHERE NOT warned
            WINDOW namesakes AS (PARTITION BY p.audit_id, response_id, lower(coalesce(meant, p.item)))
        )
        QUALIFY rank = min(rank) OVER (PARTITION BY audit, response_id, lower(item), state, listing)""",
}


def create_views(db: Connection) -> None:
    for name, query in _VIEWS.items():
        db.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")
