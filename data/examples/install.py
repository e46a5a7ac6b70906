"""Adding the example audits to a store."""

from recaudit.data.audit import Audit
from recaudit.data.examples import conversations, housing, jobs, movies, titles, towns, wordings
from recaudit.data.importing.catalogue import add_model_labels
from recaudit.data.store.audit_settings import find_audit, save_audit
from recaudit.data.store.batch import Batch, append_batch, insert_rows
from recaudit.data.store.database import Connection, Store

_EXAMPLES = (housing, titles, towns, wordings, movies, conversations, jobs)
EXAMPLE_NAMES = tuple(example.describe().name for example in _EXAMPLES)


def install_examples(store: Store) -> list[str]:
    """Add the examples that the store lacks, and return their names."""
    added = []
    with store.writing() as db:
        for example in _EXAMPLES:
            audit = example.describe()
            if find_audit(db, audit.name) is None:
                if example is movies:
                    add_model_labels(db, add_audit(db, audit, movies.answers()), movies.labels())
                elif example is jobs:
                    insert_rows(
                        db,
                        "catalogue_values",
                        jobs.catalogue().assign(audit_id=add_audit(db, audit, jobs.simulate())),
                    )
                elif example is conversations:
                    add_audit(db, audit, conversations.answers())
                else:
                    add_audit(db, audit, example.simulate())
                added.append(audit.name)
    return added


def add_audit(db: Connection, audit: Audit, batch: Batch) -> int:
    """Store a new audit of one batch, and return its id."""
    audit_id = save_audit(db, None, audit)
    append_batch(db, audit_id, audit, batch)
    return save_audit(db, audit_id, audit)  # again, with the batch's factors
