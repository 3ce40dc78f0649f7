"""lighteval and lmms-eval, and the ways of Inspect and lm-evaluation-harness that a plain reading would miss."""

import hashlib
import json
import math
import zipfile

import polars as pl
import pytest

from checks.recompute.support.imports import Folder

STAMP = "2026-03-01T10-00-00.000001"


def verdicts(folder, source):
    folder.imports(source)
    claims = folder.run("audit p --format json").json["claims"]
    return {claim["where"].split(", ", 1)[1].partition(" (")[0]: claim["verdict"] for claim in claims}


@pytest.mark.parametrize("overall", [(0.625, "confirmed"), (4 / 6, "differs")])
def test_lighteval_brings_its_claims_and_weighs_tasks_equally(tmp_path, overall):
    results = {
        "quiz:a|0": {"acc": 0.75, "acc_stderr": 0.25, "mcc": 0.1},
        "quiz:b|0": {"acc": 0.5, "acc_stderr": 0.5 / math.sqrt(1000)},
        "quiz:_average|0": {"acc": 0.625, "acc_stderr": 0.133},
        "all": {"acc": overall[0]},
    }
    tasks = {
        "quiz:a|0": {"metrics": [{"metric_name": ["acc", "mcc"], "corpus_level_fn": {"acc": "mean", "mcc": "own"}}]}
    }
    content = {"config_general": {"model_name": "o/m"}, "results": results, "config_tasks": tasks}
    folder = Folder(tmp_path).write({f"out/results/o/m/results_{STAMP}.json": content})
    assert "Run lighteval with --save-details" in folder.refuses("out")
    (details := tmp_path / "out/details/o/m" / STAMP).mkdir(parents=True)
    current = [{"doc": {"id": str(n), "query": "?"}, "metric": {"acc": int(n > 0), "mcc": 1}} for n in range(4)]
    pl.DataFrame(current).write_parquet(details / f"details_quiz:a|0_{STAMP}.parquet")
    pl.DataFrame([{"metrics": {"acc": n}} for n in (0, 1)]).write_parquet(details / f"details_quiz_b_0_{STAMP}.parquet")
    assert verdicts(folder, "out") == {
        "quiz:a|0, acc": "confirmed",
        "quiz:a|0, acc_stderr": "confirmed",
        "quiz:a|0, mcc": "not_recomputable",
        "quiz:b|0, acc": "confirmed",
        "quiz:b|0, acc_stderr": "not_recomputable",
        "quiz:_average|0, acc": "confirmed",
        "quiz:_average|0, acc_stderr": "not_recomputable",
        "all, acc": overall[1],
    }


def test_lmms_eval_brings_its_claims(tmp_path):
    printed = {"em,none": 0.75, "em_stderr,none": [], "em_stderr_clt,none": 0.25, "em_stderr_clustered,none": "N/A"}
    own = [{"metric": name, "aggregation": "<function gather at 0x1>"} for name in ("plain", "paired")]
    results = {
        "results": {"vqa": printed | {"plain,none": 0.5, "paired,none": 150.0}},
        "configs": {"vqa": {"metric_list": own}},
    }
    samples = [{"doc_id": n, "em": int(n > 0), "plain": {"score": n % 2}, "paired": {"score": 1}} for n in range(4)]
    folder = Folder(tmp_path).write(
        {"m/20260301_100000_results.json": results, "m/20260301_100000_samples_vqa.jsonl": samples}
    )
    folder.write({"m/20260101_100000_samples_vqa.jsonl": samples[:1]})
    assert verdicts(folder, "m") == {
        "vqa, em": "confirmed",
        "vqa, em_stderr_clt": "confirmed",
        "vqa, plain": "confirmed",
        "vqa, paired": "not_recomputable",
    }


@pytest.mark.parametrize(("document", "are_twins"), [(b"null", False), (b'{"q": 1}', True)])
def test_the_hash_of_no_document_makes_no_items_alike(tmp_path, document, are_twins):
    samples = [{"doc_id": n, "em": n, "doc_hash": hashlib.sha256(document).hexdigest()} for n in range(2)]
    results = {"results": {"vqa": {"em,none": 0.5}}, "samples": {"vqa": samples}}
    imported = Folder(tmp_path).write({"results.json": results}).run("import results.json --into p")
    assert (imported.code, "have the same content" in imported.err) == (0, are_twins)


def test_a_group_may_weigh_a_task_by_all_its_documents(tmp_path):
    samples = {
        "a": [{"doc_id": n} | ({"hard": 1} if n < 2 else {}) for n in range(6)],
        "b": [{"doc_id": n, "hard": 0} for n in range(2)],
    }
    results = {"a": {"hard,none": 1.0}, "b": {"hard,none": 0.0}, "g": {"hard,none": 0.75}}
    folder = Folder(tmp_path).write(
        {"results.json": {"results": results, "group_subtasks": {"g": ["a", "b"]}, "samples": samples}}
    )
    assert verdicts(folder, "results.json")["g, hard"] == "confirmed"
    assert "weighting=documents" in (folder.package / "checks/claims/s.csv").read_text()


def test_a_chunked_log_whose_metadata_varies_in_type_and_by_epoch(tmp_path):
    metrics = {
        "stderr": {"name": "stderr", "value": 0.25, "params": {"cluster": "c"}},
        "x": {"name": "x", "value": 1.0, "params": {"group_key": "route", "metric": {"name": "accuracy"}}},
    }
    scores = [{"name": "s", "scorer": "s", "metrics": metrics}]
    header = {"status": "success", "eval": {"task": "t", "model": "m"}, "results": {"scores": scores}}
    with zipfile.ZipFile(tmp_path / "run.eval", "w") as log:
        log.writestr("header.json", json.dumps(header))
        for epoch in (2, 1):
            for item, (cluster, value) in enumerate([(1, 1), (1.0, 1), (2, 0), (2.0, 1)]):
                sample = {"id": item, "epoch": epoch, "scores": {"s": {"value": value}}}
                route = "a" if epoch == 2 else "x" if item < 2 else "y"
                log.writestr(f"samples/{item}_epoch_{epoch}/sample.json", json.dumps(sample))
                log.writestr(f"samples/{item}_epoch_{epoch}/metadata.json", json.dumps({"c": cluster, "route": route}))
                log.writestr(f"samples/{item}_epoch_{epoch}/events/0.json", "[]")
    assert verdicts(Folder(tmp_path), "run.eval") == {"s, stderr": "confirmed", "s, x": "confirmed"}
