"""Audit real papers against themselves: the known slips must differ, nothing else may, and so must planted digits.

python -m checks.slips
"""

import json
import random
import re
import runpy
import sys
import time
from collections import Counter
from dataclasses import replace

from checks.support import OUTSIDE
from recompute.audit.run import fill
from recompute.document import read_document
from recompute.judge.agreement import severity
from recompute.judge.relations import verdict_on_relation
from recompute.plan.labels import Labels
from recompute.printed.grammar import read_printed
from recompute.propose.relations import add_relations
from recompute.propose.tables import plan_tables
from recompute.record.record import Record

FEWEST_FOUND, LEAST_CAUGHT = 7, 0.95
PLANTS_PER_CELL = 2


def audited(paper):
    record = Record(plan_tables(paper, (), Labels()))
    add_relations(record.plan)
    fill(record, None)
    return record


def misprinted(text, rng):
    at = rng.choice([digit.start() for digit in re.finditer(r"\d", text)])
    return text[:at] + rng.choice([digit for digit in "0123456789" if digit != text[at]]) + text[at + 1 :]


def verdict_with(paper, table, cell, old, new):
    """The worst verdict in a cell when one of its numbers is printed otherwise."""
    changed = replace(cell, reading=new.join(cell.reading.rsplit(old, 1)))
    rows = tuple(tuple(changed if each is cell else each for each in row) for row in table.rows)
    record = audited(replace(paper, blocks=(replace(table, rows=rows),)))
    planned = next(planned for planned in record.plan.cells if planned.cell is changed)
    return max((each.verdict for each in record.verdicts_of(planned)), key=severity, default=None)


def planted(paper, record, rng):
    """The verdicts on consistent numbers in which one digit is changed, by more than rounding allows."""
    for table in record.plan.tables:
        for planned in table.checked:
            for verdict in record.verdicts_of(planned) * PLANTS_PER_CELL:
                old = verdict.claim.printed.text
                claim = replace(verdict.claim, printed=read_printed(new := misprinted(old, rng)))
                if verdict.verdict != "consistent" or not claim.printed.single:
                    continue
                if verdict_on_relation(claim, [None] * len(claim.relation.terms)).verdict != "consistent":
                    yield verdict_with(paper, table.table, planned.cell, old, new) or "unchecked"


def main():
    folders = sorted(file.parent for file in (OUTSIDE / "papers").glob("*/truth.json"))
    if not folders:
        print(f"Skipped: there are no papers in {OUTSIDE}.")
        return 0
    scored = runpy.run_path(str(OUTSIDE.parent / "score"))["slip_outcomes"]
    slips, plants, seconds, rng = Counter(), Counter(), Counter(), random.Random(1)
    for folder in folders:
        if "slips" not in (truth := json.loads((folder / "truth.json").read_text("utf-8"))):
            continue
        start = time.process_time()
        paper = read_document(folder / truth["paper"])
        middle = time.process_time()
        record = audited(paper)
        seconds.update(reading=middle - start, checking=time.process_time() - middle)
        for outcome, cell in scored(truth, record.cells_json()):
            slips[outcome] += 1
            if outcome in ("missed", "alarm"):
                print(f"{folder.name}: {outcome}: table {cell['table']}, {cell['row']}, {cell['column']}")
        plants.update(planted(paper, record, rng))
    caught, doubted = (plants[verdict] / plants.total() for verdict in ("differs", "not_recomputable"))
    print(f"Known slips: {slips['right']} of {slips['right'] + slips['missed']} differ. Alarms: {slips['alarm']}.")
    print(f"Consistent cells: {slips['consistent']}.")
    print(f"Planted digits: of {plants.total()}, {caught:.1%} differ and {doubted:.1%} are findings.")
    print(f"Processor seconds: {seconds['reading']:.1f} to read, and {seconds['checking']:.1f} to check.")
    return int(slips["right"] < FEWEST_FOUND or slips["alarm"] > 0 or caught + doubted < LEAST_CAUGHT)


if __name__ == "__main__":
    sys.exit(main())
