"""What every JSON document starts with."""

from typing import Any

from behavsel_cli.model.programs import Isolation

SCHEMA = 1
Document = dict[str, Any]


def document(isolation: Isolation | None, fields: Document) -> Document:
    return {"schema": SCHEMA, "isolation": isolation, **fields}
