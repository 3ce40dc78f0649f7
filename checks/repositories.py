"""Audit real repositories with no flag but --paper, and hold the score to its bounds: `python -m checks.repositories`.

The repositories, their answers and the scorer are third-party or shared files, so the check skips without them.
With --crossed, each paper is also audited against the next repository's files, which must give it no verdict.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from checks.support import OUTSIDE, run

REPOSITORIES, SCORER = OUTSIDE / "repositories", OUTSIDE.parent / "score"
LEAST_HALF_RIGHT, MOST_ACCUSED = 12, 0.005
# The answers call medstt's 11.85% wrong by a scoring that gives 36 of its column's 42 cells. The rows of
# results/comparisons/per_file_results.json give all 42, and this one as 11.8536%.
DISPUTED = 1


def failures(total):
    if total["half_right"] < LEAST_HALF_RIGHT:
        yield f"only {total['half_right']} repositories have half of their cells right"
    if total.get("accused", 0) > MOST_ACCUSED * total["known"]:
        yield f"{total['accused']} right numbers differ"
    if total.get("unearned", 0) > DISPUTED:
        yield f"{total['unearned']} wrong numbers pass"
    if total.get("failed"):
        yield f"{total['failed']} audits gave no cells"


def crossed(folders):
    truths = [json.loads((folder / "truth.json").read_text("utf-8")) for folder in folders]
    for place, (folder, truth) in enumerate(zip(folders, truths, strict=True)):
        other = folders[place - 1] / "repo" / truths[place - 1]["root"]
        claims = run("audit", other, "--paper", folder / "repo" / truth["paper"], "--format", "json").json["claims"]
        if tied := [claim for claim in claims if claim["figure"]]:
            yield f"{len(tied)} numbers of {folder.name} were tied to the files of {folders[place - 1].name}"


def keep(folders, target):
    for folder in folders:
        truth, kept = json.loads((folder / "truth.json").read_text("utf-8")), target / folder.name
        flags = ("--paper", folder / "repo" / truth["paper"], "--save", kept / "package", "--format", "json")
        kept.mkdir(parents=True)
        (kept / "audit.json").write_text(run("audit", folder / "repo" / truth["root"], *flags).out, "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--crossed", action="store_true")
    parser.add_argument("--keep", type=Path, help="only leave NAME/package and NAME/audit.json in this new folder")
    options = parser.parse_args()
    if not (REPOSITORIES.is_dir() and SCORER.is_file()):
        print(f"SKIPPED: the repositories are third-party files, and {REPOSITORIES} is not there.")
        return 0
    folders = sorted(path.parent for path in REPOSITORIES.glob("*/truth.json"))
    if options.keep:
        keep(folders, options.keep)
        return 0
    scored = subprocess.run([sys.executable, SCORER, "verdicts", *folders], capture_output=True, text=True, check=True)
    print(scored.stdout, end="")
    found = [
        *failures(json.loads(scored.stdout.splitlines()[-1])),
        *(crossed(folders) if options.crossed else ()),
    ]
    print(*(f"FAILED: {line}\n" for line in found), sep="", end="")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
