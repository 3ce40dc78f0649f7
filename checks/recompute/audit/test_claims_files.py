import hashlib

import pytest

from checks.support import ROOT, csv_text, descriptor_of, figures_of, replay_package, run, write_package

CALLS = "item,arm,probability\na,1,0.4\na,2,0.6\nb,1,0.5\nb,2,0.6\nc,1,0.9\nc,2,0.9\nd,1,0.9\nd,2,\n"
PLANNED = "cuts = [0.5]\narms = 2\nseed = 1\ndraws = 200"
HEADER = ["figure", "printed", "missing", "accepted"]
RIGHT = ["s.flip_rate", "2 of 3", "", ""]


def package(root, *claims, **more):
    return replay_package(root, CALLS, PLANNED, claims=[HEADER, *claims], **more)


def audit(root, *options):
    result = run("audit", root, "--format", "json", *options)
    return result.code, result.json


def verdicts(report):
    return [claim["verdict"] for claim in report["claims"]]


def edit(file, old, new):
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


def test_the_whole_output_of_a_small_audit(tmp_path):
    result = run("audit", package(tmp_path, RIGHT, ["s.flip_rate", "1 of 3", "", ""]))
    assert (result.code, result.err) == (1, "")
    assert result.out.startswith(
        """Failed. 2 claims: 1 confirmed, 1 differs.

Differs
  s.flip_rate: printed 1 of 3, the rows give 2 of 3
    checks/claims/s.csv, line 3
    A hypothesis: 1 of 3 is what you get if a probability exactly on the cut acts (rule=ge).

study  confirmed  compatible  differs  not recomputable  rests on
──────────────────────────────────────────────────────────────────────────────
s              1           0        1                 0  the package's own run

Of the claims that agree: 1 by our method on rows.
"""
    )


def test_the_json_has_the_promised_fields(tmp_path):
    code, report = audit(package(tmp_path, RIGHT))
    expected = {"figure": "s.flip_rate", "printed": "2 of 3", "recomputed": "2 of 3", "verdict": "confirmed"}
    assert code == 0
    assert report["claims"][0].items() >= (expected | {"basis": "method", "where": "", "note": ""}).items()
    assert report["summary"] == {"confirmed": 1, "compatible": 0, "consistent": 0, "differs": 0, "not_recomputable": 0}
    assert report["findings"][0].keys() >= {"kind", "message"}


@pytest.mark.parametrize("claim", [["s.flip_rate", "1 of 9", "", "a known slip"], ["", "7", "not in the rows", ""]])
def test_only_strict_fails_on_accepted_and_not_recomputable_claims(tmp_path, claim):
    package(tmp_path, RIGHT, claim)
    assert [audit(tmp_path, *options)[0] for options in ([], ["--strict"])] == [0, 1]
    assert ("1 accepted: printed 1 of 9, the rows give 2 of 3" in run("audit", tmp_path).out.splitlines()[0]) == bool(
        claim[3]
    )


@pytest.mark.parametrize("claims", [[], [["", "7", "not in the rows", ""]], [["select 7", "7", "", ""]]])
def test_an_audit_that_checked_nothing_exits_2(tmp_path, claims):
    result = run("audit", package(tmp_path, *claims))
    assert result.code == 2
    assert "checked nothing" in result.err


def test_every_problem_is_reported_in_one_run(tmp_path):
    wrong = [
        ["s.flip_rat", "1"],
        ["s.flip_rate[cut=0.7]", "1"],
        ["t.flip_rate", "1"],
        ["s.agree[k=2]", "1"],
        ["s.action_rate", "1"],
    ]
    code, report = audit(package(tmp_path, *wrong, ["s.items", "5"], RIGHT))
    messages = sorted(problem["message"] for problem in report["problems"])
    assert (code, verdicts(report)) == (2, ["differs", "confirmed"])
    hints = [
        "Did you mean flip_rate",
        "there is no cut 0.70",
        "no study called t",
        "no key called k",
        "Try s.action_rate[cut=0.50,",
    ]
    for line, (message, hint) in enumerate(zip(messages, hints, strict=True), 2):
        assert message.startswith(f"checks/claims/s.csv, line {line}: ")
        assert hint in message


def test_a_changed_byte_confirms_nothing_until_it_is_sealed(tmp_path):
    edit(package(tmp_path, RIGHT) / "responses/s/calls.csv", "c,1,0.9", "c,1,0.8")
    descriptor = (tmp_path / "datapackage.json").read_bytes()
    code, report = audit(tmp_path)
    assert (code, verdicts(report)) == (1, ["not_recomputable"])
    assert "responses/s/calls.csv is not the file that was sealed" in report["problems"][0]["message"]
    assert [run(*command, tmp_path).code for command in (["figures"], ["tables"], ["sql", "from calls"])] == [1, 1, 1]
    assert (tmp_path / "datapackage.json").read_bytes() == descriptor
    assert run("seal", tmp_path).out == "Sealed again: responses/s/calls.csv\n"
    assert audit(tmp_path)[0] == 0


def test_a_missing_row_is_named_even_after_sealing(tmp_path):
    edit(package(tmp_path, RIGHT) / "responses/s/calls.csv", "d,2,\n", "")
    run("seal", tmp_path)
    result = run("audit", tmp_path)
    assert result.code == 1
    assert "no row for the planned call of item d, sweep 1, arm 2" in result.out


def test_a_duplicated_row_is_named_with_the_broken_seal(tmp_path):
    edit(package(tmp_path, RIGHT) / "responses/s/calls.csv", "d,2,\n", "d,2,\nb,1,0.5\n")
    result = run("audit", tmp_path)
    assert result.code == 2
    assert result.err == "responses/s/calls.csv, line 10: a duplicate of line 4, with the same item b, arm 1.\n"
    assert "not the file that was sealed" in result.out


def test_changed_line_endings_are_called_that(tmp_path):
    edit(package(tmp_path, RIGHT) / "responses/s/calls.csv", "\n", "\r\n")
    result = run("audit", tmp_path)
    assert result.code == 1
    assert "only its line endings differ" in result.out


def test_given_claims_replace_the_package_s_own_however_they_are_saved(tmp_path):
    (tmp_path / "mine.csv").write_text(
        "\ufeffMy claims\r\n\r\nPrinted ; FIGURE;Reviewer\r\n66,7%;s.flip_rate;me\r\n;;\r\n", newline=""
    )
    code, report = audit(package(tmp_path, ["s.items", "5"]), "--claims", tmp_path / "mine.csv")
    assert (code, verdicts(report)) == (0, ["confirmed"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("figure,printed,tolerence\n", "no column called tolerence. Did you mean tolerance?"),
        ("figure,number\ns.items,4\n", "no column is called printed"),
        ("figure,printed\ns.agree[cut=0.5,j=2],1\n", "line 2: 3 cells under 2 columns. Quote"),
        ("figure,printed\n,4\n", "line 2: give either a figure or"),
    ],
)
def test_a_bad_claims_file_is_refused(tmp_path, text, message):
    result = run("audit", replay_package(tmp_path, CALLS, claims=text))
    assert result.code == 2
    assert message in result.err


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("select count(*) / 2 from calls;", "confirmed"),
        ("with n as (select count(*) as c from s.sets) select c from n -- four", "confirmed"),
        ("select value from figures where metric = 'items' and cardinality(keys) = 0", "confirmed"),
        ("select count(*) from calls", "differs"),
        ("select 4", "not_recomputable"),
        ("select 4 from calls limit 1", "not_recomputable"),
        ("select count(*) from range(4)", "not_recomputable"),
        ("with calls as (select 4 as n) select n from calls", "not_recomputable"),
        ("with unused as (from calls), n as (select 4 as n) select n from n", "not_recomputable"),
        ("select 2 * arms from replay_settings", "not_recomputable"),
        ("select max(probability) from calls where false", "not_recomputable"),
    ],
)
def test_sql_confirms_only_what_it_takes_from_a_table(tmp_path, query, expected):
    [claim] = audit(package(tmp_path, [query, "4"]))[1]["claims"]
    assert (claim["verdict"], claim["basis"]) == (expected, "package_sql")


@pytest.mark.parametrize("query", ["select item from calls", "select 1, count(*) from calls"])
def test_a_claim_s_sql_must_return_one_value(tmp_path, query):
    assert "must return one value" in run("check", query, "4", package(tmp_path)).err


def test_a_study_s_own_figures_are_summed_resampled_and_counted_apart(tmp_path):
    files = {
        "relations/answered.sql": "-- One row per answered call.\nfrom calls where probability is not null;",
        "figures/confidence.sql": "select arm, item as cluster, probability numerator, 1 denominator from answered",
        "figures/typed_in.sql": "select 0.675 as value",
    }
    _, report = audit(package(tmp_path, ["s.confidence[arm=1]", "0.675"], ["s.typed_in", "0.675"], files=files))
    assert (verdicts(report), report["bases"]) == (["confirmed", "not_recomputable"], {"package_sql": 1})
    figure = figures_of(tmp_path)["confidence[arm=1]"]
    assert 0.4 <= figure["low"] < 0.675 < figure["high"] <= 0.9


def test_seal_lists_a_new_sql_file_and_drops_a_deleted_one(tmp_path):
    file = package(tmp_path) / "corpus/s/figures/highest.sql"
    file.parent.mkdir()
    file.write_text("select max(probability) as value from calls")
    assert run("seal", tmp_path).out == "Sealed again: corpus/s/figures/highest.sql\n"
    assert run("check", "s.highest", "0.9", tmp_path).code == 0
    file.unlink()
    assert run("seal", tmp_path).out == "No longer listed: corpus/s/figures/highest.sql\n"
    assert run("check", "s.items", "4", tmp_path).code == 0


def test_a_published_count_is_an_input_and_its_interval_is_not():
    names = (
        ("correct[group=real]", "20 of 20"),
        ("correct[group=real]", "83.2% to 100%"),
        ("correct[group=real]", "19 of 20"),
    )
    found = [
        run("check", f"brief_grading.{name}", text, ROOT, "--format", "json").json["claims"][0] for name, text in names
    ]
    assert [(claim["verdict"], claim["basis"]) for claim in found] == [
        ("not_recomputable", "counts"),
        ("confirmed", "counts"),
        ("differs", "counts"),
    ]


def test_a_negative_number_is_no_option(tmp_path):
    root = replay_package(tmp_path, "item,probability\na,0.6\na,0.4\n")
    assert run("check", "s.net_swing", "-100 points", root).out.startswith("confirmed")


@pytest.mark.parametrize(
    ("printed", "hypothesis"),
    [
        ("2 of 4", "the denominator is the planned"),
        ("66.7", "a percentage is printed where"),
        ("0.667%", "a fraction is printed"),
    ],
)
def test_a_wrong_number_gets_a_hypothesis_and_still_differs(tmp_path, printed, hypothesis):
    [claim] = audit(package(tmp_path, ["s.flip_rate", printed]))[1]["claims"]
    assert claim["verdict"] == "differs"
    assert claim["note"].startswith(f"A hypothesis: {printed} is what you get if {hypothesis}")


def registered(root, steps, sent_under=None):
    declaration = f'methods = ["replay"]\n[replay]\n{PLANNED}\n'
    digest = hashlib.sha256(declaration.encode()).hexdigest()
    calls = [["item", "arm", "probability", "started_at", "declaration_digest"]]
    calls += [["a", arm, 0.5, "2026-01-02T00:00:00Z", sent_under or digest] for arm in (1, 2)]
    header = ["step", "event", "recorded_at", "declaration_digest", "corpus_digest", "note"]
    rows = [[n, event, f"2026-01-0{day}T00:00:00Z", digest, "", "why"] for n, (event, day) in enumerate(steps, 1)]
    tables = {"calls": csv_text(calls), "registrations": csv_text([header, *rows])}
    return write_package(root, declaration, tables, claims="figure,printed\ns.calls,2\n")


def test_addenda_are_dated_against_the_first_call(tmp_path):
    code, report = audit(registered(tmp_path, [("freeze", 1), ("addendum", 1), ("addendum", 3)]))
    messages = [finding["message"] for finding in report["findings"]]
    assert code == 0
    assert ["AFTER the first call" in message for message in messages] == [True, False, False]
    assert all("author's own clock" in message for message in messages)


def test_sealing_does_not_mend_a_broken_registration(tmp_path):
    edit(registered(tmp_path, [("freeze", 1)], sent_under="0" * 64) / "corpus/s/study.toml", "0.5", "0.4")
    run("seal", tmp_path)
    result = run("audit", tmp_path)
    assert result.code == 1
    assert "study.toml is not as last registered" in result.out
    assert "the declaration_digest of 2 rows is not in" in result.out


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    with descriptor_of(package(tmp_path)) as descriptor:
        descriptor["recompute"]["format"] = 99
    assert "Upgrade recompute-kit" in run("audit", tmp_path).err


@pytest.mark.parametrize(
    ("right", "seed", "printed", "expected"),
    [
        (240, "", "[0.750, 0.844]", "confirmed"),
        (240, "", "[0.753, 0.843]", "compatible"),
        (240, "", "[0.770, 0.830]", "differs"),
        (240, "seed = 1", "[0.753, 0.843]", "differs"),
        (300, "", "[1.000, 1.000]", "differs"),
    ],
)
def test_a_stranger_s_bootstrap_of_right_and_wrong_answers_is_compatible(tmp_path, right, seed, printed, expected):
    scores = csv_text([["item", "score"], *([item, int(item < right)] for item in range(300))])
    write_package(tmp_path, f'methods = ["scores"]\n[scores]\n{seed}', {"scores": scores})
    assert run("check", "s.mean", printed, tmp_path).out.startswith(expected)
