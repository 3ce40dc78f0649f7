import dataclasses
import io
import json
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from checks.harness.support import harness, rows
from harness.protocols.grading import scifact
from harness.protocols.grading.record_files import read_record_file
from recompute.errors import InputError

REAL_COPY = Path(__file__).parents[3] / "shared" / "outside" / "scifact"
PAPERS = [
    {"doc_id": 7, "title": "On otters", "abstract": ["Otters swim.", "Cold  slows them. \n", "They nest."]},
    {"doc_id": 8, "title": "On comets", "abstract": ["Comets melt."]},
]
SUPPORT = [{"sentences": [0, 2], "label": "SUPPORT"}, {"sentences": [1], "label": "SUPPORT"}]
FILES = {
    "corpus.jsonl": PAPERS,
    "claims_train.jsonl": [{"claim": "Otters swim and nest.", "evidence": {"7": SUPPORT}, "cited_doc_ids": [7, 8]}],
    "claims_dev.jsonl": [
        {"claim": "Comets freeze.", "evidence": {"8": [{"sentences": [0], "label": "CONTRADICT"}]}, "cited_doc_ids": []}
    ],
}


def lines(objects):
    return "".join(json.dumps(each) + "\n" for each in objects).encode()


def write_copy(root, **changes):
    (root / "data/scifact").mkdir(parents=True)
    for name, objects in FILES.items():
        (root / "data/scifact" / name).write_bytes(lines(changes.get(name.removesuffix(".jsonl"), objects)))


def summary(root):
    return [(r.split, r.row, r.paper_id, r.is_supported, r.quote) for r in scifact.read_scifact(root)]


EXPECTED = [
    ("train", 0, "7", True, "Otters swim. ... They nest."),
    ("train", 0, "8", False, ""),
    ("dev", 0, "8", False, "Comets melt."),
]


def test_scifact_gives_a_record_for_each_claim_and_abstract(tmp_path):
    write_copy(tmp_path)
    assert summary(tmp_path) == EXPECTED
    assert next(scifact.read_scifact(tmp_path)).paper == "On otters\n\nOtters swim. Cold slows them. They nest."


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"corpus": PAPERS[:1]}, "claims_train.jsonl, line 1: abstract 8 is not in corpus.jsonl"),
        ({"claims_dev": [{"claim": 5, "evidence": {}, "cited_doc_ids": [7]}]}, "claims_dev.jsonl, line 1: this claim"),
    ],
)
def test_a_damaged_copy_of_scifact_is_named(tmp_path, changes, message):
    write_copy(tmp_path, **changes)
    with pytest.raises(InputError, match=message):
        summary(tmp_path)


@pytest.fixture
def publisher(monkeypatch, tmp_path_factory):
    """The folder that a loopback server publishes in SciFact's place."""
    folder = tmp_path_factory.mktemp("publisher")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(scifact, "SCIFACT", dataclasses.replace(scifact.SCIFACT, base_url=url))
        yield folder
        server.shutdown()


def test_scifact_is_downloaded_once_and_unpacked(tmp_path, publisher):
    with tarfile.open(publisher / "data.tar.gz", "w:gz") as tar:
        for name, objects in FILES.items():
            member = tarfile.TarInfo(f"data/{name}")
            member.size = len(lines(objects))
            tar.addfile(member, io.BytesIO(lines(objects)))
    assert summary(tmp_path) == EXPECTED
    (publisher / "data.tar.gz").unlink()
    assert summary(tmp_path) == EXPECTED


def test_a_download_that_is_no_archive_is_named(tmp_path, publisher):
    (publisher / "data.tar.gz").write_text("<html>")
    with pytest.raises(InputError, match=r"holds no readable data/corpus\.jsonl"):
        summary(tmp_path)


@pytest.mark.skipif(not REAL_COPY.exists(), reason="needs a copy of SciFact beside the checkout")
def test_the_shipped_declaration_gives_the_shipped_corpus_again(tmp_path):
    shipped = Path(__file__).parents[2] / "corpus" / "local_grading"
    root = tmp_path / "local_grading"
    harness("init", "grading", root, "--items", f"scifact={REAL_COPY}")
    (root / "corpus/local_grading/study.toml").write_bytes((shipped / "study.toml").read_bytes())
    harness("freeze", root)
    assert len(rows(root, "items")) >= 200
    for name in ("items.csv", "sealed_requests.csv"):
        assert (root / "corpus/local_grading" / name).read_bytes() == (shipped / name).read_bytes()


def read(tmp_path, text):
    (tmp_path / "records.csv").write_text(text)
    return list(read_record_file(tmp_path / "records.csv", "records.csv"))


def test_a_spreadsheet_export_reads_as_the_clean_file(tmp_path):
    clean = read(tmp_path, "claim,quote,paper,status,kept,pack\nA b.,b,A b c.,supported,true,x\nD.,,,unclear,,x\n")
    saved = "Brief\n\nClaim;Quote;Paper;Status;Kept;Pack\nA  b. ;b;A b c.;Supported. ;TRUE;X\n;;;;;\nD.;;;Unclear;;x\n"
    assert read(tmp_path, saved) == clean
    assert [record.is_supported for record in clean] == [True, False]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A.,A,A.,supported,maybe", "line 2: kept is 'maybe', but must be true or false"),
        ("A.,A,,supported,true", "line 2: the record is supported, but its paper is empty"),
    ],
)
def test_a_bad_record_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"claim,quote,paper,status,kept\n{row}\n")
