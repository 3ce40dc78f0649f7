"""A small decisions study of our own, written as a package, and copies of the shipped one."""

import hashlib
import json
import shutil
from pathlib import Path

from recompute.engine.workspace import Workspace
from recompute.methods.decisions import Decisions

ROOT = Path(__file__).parents[2]
SUBSTANTIVE = ("unit,tank", "unit,fish", "unit,room", "feed,shared", "feed,own", "feed,partly")
FALLBACKS = "".join(
    f"tanks,{choice},{option},fallback,{option}\n"
    for choice in ("unit", "feed")
    for option in ("other", "not_stated", "conflicting")
)
FILES = {
    "study.toml": 'title = "Fish in tanks"\nmethods = ["decisions"]\n',
    "cases.csv": "case\ntanks\n",
    "choices.csv": "case,choice,reference\ntanks,unit,tank\ntanks,feed,shared\n",
    "options.csv": "case,choice,option,kind,halts_as\n"
    + "".join(f"tanks,{o},substantive,\n" for o in SUBSTANTIVE)
    + FALLBACKS,
    "records.csv": "case,record_set,row,fields\n"
    + "".join(f'tanks,fish,{row},"{{""tank"": ""{tank}""}}"\n' for row, tank in enumerate("AAB")),
    "outputs.csv": "case,output,reference,claim\ntanks,units,2,\n",
    "case_claims.csv": "case,claim,reference,choices\ntanks,three_alone,inconsistent,\n",
    "clauses.csv": "case,claim,clause,quantity,claimed\ntanks,three_alone,three,units,3\ntanks,three_alone,alone,,\n",
    "effects.csv": "case,claim,clause,choice,option,verdict\n"
    "tanks,three_alone,alone,feed,shared,rejected\n"
    "tanks,three_alone,alone,feed,own,supported\n"
    "tanks,three_alone,alone,feed,partly,unresolved\n",
    "derivations/tanks.sql": "select combination, case unit when 'tank' then count(distinct tank) "
    "when 'fish' then count(*) end as units from selected, fish group by combination, unit",
}


def answered(*answers, model="m"):
    """Request and selection files from one (unit, feed) a repeat. A text in its place is the status of a failure."""
    requests, selections = "model,case,repeat,status\n", "model,case,repeat,choice,option\n"
    for repeat, answer in enumerate(answers, 1):
        requests += f"{model},tanks,{repeat},{answer if isinstance(answer, str) else 'ok'}\n"
        if not isinstance(answer, str):
            pairs = zip(("unit", "feed"), answer, strict=False)
            selections += "".join(f"{model},tanks,{repeat},{choice},{option}\n" for choice, option in pairs)
    return {"requests.csv": requests, "selections.csv": selections}


def write_study(root, changes):
    resources = []
    for name, text in (FILES | answered(("tank", "shared")) | changes).items():
        if text is None:
            continue
        path = root / "corpus" / "s" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        stem = {".toml": "declaration", ".sql": f"derivation_{path.stem}"}.get(path.suffix, path.stem)
        resource = {
            "name": f"s.{stem}",
            "path": f"corpus/s/{name}",
            "format": path.suffix[1:],
            "provenance": "declared",
        }
        if path.suffix == ".csv":
            standard = json.loads((ROOT / "recompute_schemas" / name).with_suffix(".json").read_text())["fields"]
            header = text.partition("\n")[0].split(",")
            resource["schema"] = {"fields": [next(f for f in standard if f["name"] == column) for column in header]}
        resources.append(resource)
    return _sealed(root, "s", resources)


def shipped_copy(root, *edits):
    """The study jev_science, after each (file's name, old text, new text)."""
    resources = json.loads((ROOT / "datapackage.json").read_text())["resources"]
    resources = [resource for resource in resources if resource["name"].startswith("jev_science.")]
    for resource in resources:
        (root / resource["path"]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / resource["path"], root / resource["path"])
    for name, old, new in edits:
        (path,) = root.rglob(name)
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))
    return _sealed(root, "jev_science", resources)


def _sealed(root, study, resources):
    for resource in resources:
        if not resource["name"].endswith(".claims"):
            resource["hash"] = "sha256:" + hashlib.sha256((root / resource["path"]).read_bytes()).hexdigest()
    descriptor = {"name": study, "recompute": {"format": 1, "studies": [study]}, "resources": resources}
    (root / "datapackage.json").write_text(json.dumps(descriptor))
    return Workspace(root, {"decisions": Decisions()}).study(study)


def counts(study, metric, **keys):
    figure = study.figure(metric, **keys)
    return figure.numerator, figure.denominator


def findings(study, claimed=()):
    return {finding.kind: finding.message for finding in Decisions().findings(study, claimed)}
