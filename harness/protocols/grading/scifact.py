"""SciFact as records: one for each claim and abstract that it cites. A split is a pack."""

import shutil
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness.inputs.datasets import MAX_DOWNLOAD_BYTES, Dataset
from harness.inputs.files import read_rows
from harness.protocols.grading.records import Record
from recompute.errors import InputError

ARCHIVE = "data.tar.gz"
SCIFACT = Dataset(
    name="scifact",
    title="SciFact (Wadden et al. 2020): claims written and labelled by its annotators, abstracts from S2ORC",
    homepage="https://github.com/allenai/scifact",
    licence="CC-BY-4.0",
    base_url="https://scifact.s3-us-west-2.amazonaws.com/release/latest",
    files={ARCHIVE: None},
)
SPLITS = {"train": "claims_train.jsonl", "dev": "claims_dev.jsonl"}
ABSTRACTS = "corpus.jsonl"


def copies(folder: Path) -> dict[str, Path]:
    """The files of the user's own copy. The abstracts may be just the cited ones, as corpus*.jsonl."""
    abstracts = min(folder.glob("corpus*.jsonl"), default=folder / ABSTRACTS)
    files = {name: folder / name for name in SPLITS.values()} | {ABSTRACTS: abstracts}
    if absent := [name for name, path in files.items() if not path.is_file()]:
        raise InputError(f"{folder} is not a copy of SciFact: it lacks {', '.join(absent)}.")
    return {f"{SCIFACT.name}/{name}": path for name, path in files.items()}


def read_scifact(root: Path) -> Iterator[Record]:
    folder = root / "data" / SCIFACT.name
    for name in (ABSTRACTS, *SPLITS.values()):
        if not (folder / name).exists():
            _unpack(SCIFACT.fetch(root, ARCHIVE), folder / name)
    papers = {
        str(paper["doc_id"]): paper for _, paper in read_rows(folder / ABSTRACTS, ["doc_id", "title", "abstract"])
    }
    for split, name in SPLITS.items():
        for row, (line, claim) in enumerate(read_rows(folder / name, ["claim", "evidence", "cited_doc_ids"])):
            try:
                cited = dict.fromkeys([*claim["evidence"], *map(str, claim["cited_doc_ids"])])
                if absent := [paper for paper in cited if paper not in papers]:
                    raise InputError(f"{folder / name}, line {line}: abstract {absent[0]} is not in {ABSTRACTS}.")
                yield from (_record(split, row, claim, papers[paper]) for paper in cited)
            except (TypeError, LookupError, AttributeError):
                raise InputError(
                    f"{folder / name}, line {line}: this claim or its abstract is not in SciFact's layout."
                ) from None


def _record(split: str, row: int, claim: dict[str, Any], paper: dict[str, Any]) -> Record:
    sentences = [" ".join(sentence.split()) for sentence in paper["abstract"]]
    # Annotators may give several rationales, each enough on its own.
    rationale = (claim["evidence"].get(str(paper["doc_id"])) or [{"sentences": [], "label": ""}])[0]
    return Record(
        source=SCIFACT.name,
        split=split,
        row=row,
        claim=" ".join(claim["claim"].split()),
        quote=" ... ".join(sentences[index] for index in rationale["sentences"]),
        paper=f"{paper['title'].strip()}\n\n{' '.join(sentences)}",
        paper_id=str(paper["doc_id"]),
        pack=split,
        is_supported=rationale["label"] == "SUPPORT",
    )


def _unpack(archive: Path, target: Path) -> None:
    """Members are read by name, never extracted, so an archive cannot choose where anything is written."""
    partial = target.with_suffix(".part")
    try:
        with tarfile.open(archive) as tar:
            member = tar.getmember(f"data/{target.name}")
            source = tar.extractfile(member) if member.isfile() and member.size <= MAX_DOWNLOAD_BYTES else None
            if source is None:
                raise KeyError(member.name)
            with partial.open("wb") as file:
                shutil.copyfileobj(source, file)
    except (tarfile.TarError, KeyError, EOFError, zlib.error):
        raise InputError(f"{archive} holds no readable data/{target.name}. Delete it to download it again.") from None
    partial.replace(target)
