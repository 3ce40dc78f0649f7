"""An imported study's settings: the importer's, the user's, and those that its rows call for."""

from collections.abc import Mapping
from typing import Any, get_origin

from recompute.engine.database import Database
from recompute.engine.importing import Staged
from recompute.errors import InputError
from recompute.format.settings import Setting, Settings
from recompute.importers.imported import Imported
from recompute.importers.staging import StagedTable
from recompute.importers.targets import TargetTable, target_named
from recompute.methods import METHODS

MOST_ITEMS_DRAWN_SINGLY = 2_000


def apply_choices(imported: Imported, chosen: Mapping[str, Any]) -> None:
    known = METHODS[imported.method].settings
    given = {name: _parsed(value, known[name]) if name in known else value for name, value in chosen.items()}
    Settings(given, "--set").checked(known)
    imported.settings |= given


def apply_factors(imported: Imported, target: TargetTable, factors: list[str]) -> None:
    if factors and "factors" not in target.method.settings:
        raise InputError(f"--by: the figures of the method {target.method.name} take no keys of the user's own.")
    imported.settings |= {"factors": factors} if factors else {}


def apply_defaults(imported: Imported, database: Database, staged: StagedTable) -> None:
    target = target_named(staged.selection.table)
    method, fields = target.method, staged.schema.fields
    is_first = method.name == imported.method
    settings = imported.settings if is_first else imported.other_settings.setdefault(method.name, {})
    chosen = dict(settings)
    database.rows(f"create or replace view staged as from {staged.view}")
    target.declared.infer(Staged(database.rows, fields, chosen, imported.notes))
    if "resampler" not in chosen and "item" in fields:
        keys = "task, item" if "task" in fields else "item"
        items = f"select distinct {keys} from staged limit {MOST_ITEMS_DRAWN_SINGLY + 1}"
        is_large = database.rows(f"select count(*) from ({items})")[0][0] > MOST_ITEMS_DRAWN_SINGLY
        chosen["resampler"] = "multinomial" if is_large else "items"
    inferred = {name: value for name, value in chosen.items() if name in method.settings and name not in settings}
    settings |= inferred
    imported.origin.inferred |= inferred


def _parsed(value: Any, setting: Setting) -> Any:
    """A command line gives text. A table's only entry needs no key, in Python too."""
    if isinstance(value, str):
        return setting.parse(value)
    return {"": value} if get_origin(setting.kind) is dict and not isinstance(value, Mapping) else value
