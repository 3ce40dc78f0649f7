"""The judge of relations alone, on numbers and verdicts that are handed to it."""

from dataclasses import replace
from fractions import Fraction
from unittest import mock

import pytest

from recompute.judge.relations import range_of, result_of, verdict_on_relation
from recompute.judge.ruling import Verdict
from recompute.plan.claim import ChosenBy
from recompute.plan.claims_file import claim_of
from recompute.plan.relation import Relation, Rule, Term


def ruled(printed, rule, texts, rows=None, times=1, weights=(1, 1), **changes):
    """`rows` has, for each term, the value that the rows give, its verdict and its basis."""
    claims = [claim_of("s.m", text) for text in texts.split()]
    terms = [
        Term(claim.printed.numbers[0], None, None, claim, Fraction(weight))
        for claim, weight in zip(claims, weights, strict=False)
    ]
    verdicts = [
        row and Verdict(claim, "s", row[1], basis=row[2], given=Fraction(row[0]))
        for claim, row in zip(claims, rows or [None] * len(claims), strict=True)
    ]
    relation = Relation(Rule(rule), tuple(terms), "that", times)
    return verdict_on_relation(replace(claim_of("s.m", printed), relation=relation, **changes), verdicts)


def held(value, verdict="confirmed", basis="method"):
    return value, verdict, basis


@pytest.mark.parametrize(
    ("rule", "more", "shown"),
    [
        ("mean", {}, "4.000"),
        ("mean", {"weights": (3, 2)}, "4.200"),
        ("sum", {}, "8.000"),
        ("share", {"times": 100}, "62.500"),
        ("difference", {}, "2.000"),
        ("difference", {"times": -1}, "−2.000"),
        ("gain", {"times": 100}, "66.667"),
        ("ratio", {}, "1.667"),
        ("harmonic_mean", {}, "3.750"),
    ],
)
def test_each_rule_on_paper_and_on_rows(rule, more, shown):
    for rows, verdict in ((None, "consistent"), ([held(5), held(3)], "confirmed")):
        right, wrong = (ruled(printed, rule, "5.000 3.000", rows, **more) for printed in (shown, "99.000"))
        assert (right.verdict, right.recomputed, wrong.verdict, wrong.recomputed) == (verdict, shown, "differs", shown)


@pytest.mark.parametrize(("rule", "low", "high"), [("sum", 7.9, 8.1), ("difference", 1.9, 2.1), ("within", 2.95, 5.05)])
def test_rounding_allows_half_a_digit_of_every_number(rule, low, high):
    for end, outwards in ((low, -0.001), (high, 0.001)):
        verdicts = [ruled(f"{end + steps * outwards:.3f}", rule, "5.0 3.0").verdict for steps in range(3)]
        assert verdicts == ["consistent", "differs" if rule == "within" else "not_recomputable", "differs"]


def test_a_miss_is_measured_from_the_edge_of_the_printed_digit():
    verdicts = [ruled(printed, "sum", "5.02 3.02").verdict for printed in ("7.8", "7.9", "8.0", "8.1", "8.2", "8.3")]
    assert verdicts == ["differs", "not_recomputable", "consistent", "consistent", "not_recomputable", "differs"]
    assert ruled("8.0", "sum", "5.02 3.02", is_exact=True).verdict == "not_recomputable"


@pytest.mark.parametrize(
    ("printed", "rows", "verdict"),
    [
        ("8.0", [held("5.04"), held("3.01")], "confirmed"),
        ("8.0", [held("5.04"), held("3.02")], "compatible"),
        ("8.0", [held(5), held(3, "compatible")], "compatible"),
        ("8.0", [held(5), held(3, "consistent", "summary")], "consistent"),
        ("8.0", [held(5), None], "consistent"),
        ("8.0", [held(5), held(4, "differs")], "differs"),
        ("8.2", [held(5), held(3)], "differs"),
        ("5.0", [held(5), held(0, "differs")], "confirmed"),
    ],
)
def test_a_sum_is_no_better_than_its_terms(printed, rows, verdict):
    assert ruled(printed, "sum", "5.0 3.0", rows).verdict == verdict


def test_a_floats_error_is_allowed_in_proportion_to_the_value():
    assert ruled("8.0", "sum", "5.0 3.0", [held("5.050000000005"), held(3)]).verdict == "confirmed"
    assert ruled("8.0", "sum", "5.0 3.0", [held("5.05000000001"), held(3)]).verdict == "compatible"
    assert ruled("none", "difference", "5.0 5.0", [held(5), held(5)]).verdict == "confirmed"


def test_a_mean_is_bounded_by_two_corners_however_many_terms_it_has():
    with mock.patch("recompute.judge.relations.result_of", wraps=result_of) as worked_out:
        assert range_of(Rule.MEAN, [(1.0, 3.0)] * 8, [1.0] * 8) == (1, 3)
    assert worked_out.call_count == 2


def test_the_study_is_the_first_terms_and_thirty_decimals_are_shown():
    claim = ruled(f"8.{'0' * 35}", "sum", "5.0 3.0").claim
    terms = [Verdict(claim, study, "confirmed", given=Fraction(4)) for study in ("first", "second")]
    found = verdict_on_relation(claim, terms)
    assert (found.study, found.recomputed) == ("first", f"8.{'0' * 30}")


def test_a_repeat_of_a_wrong_cell_is_its_consequence():
    claim = ruled("0.52", "repeat", "0.52").claim
    found = verdict_on_relation(claim, [Verdict(claim, "s", "differs", recomputed="0.61")])
    assert (found.recomputed, found.cause) == ("0.61", "consequence")


def test_what_rows_cannot_confirm():
    rows = [held(5), held(3)]
    assert ruled("8.0", "sum", "5.0 3.0", rows, chosen_by=ChosenBy.VALUE).verdict == "compatible"
    assert ruled("4.0", "within", "5.0 3.0", rows).verdict == "consistent"
    assert ruled("1.7", "ratio", "5.0 3.0", [held(5), held(0, "differs")]).basis == "paper"
    assert ruled("8.0", "sum", "5.0 3.0", rows, missing="unread").verdict == "not_recomputable"


def test_an_excuse_or_a_reading_touches_only_a_miss():
    for change, verdict, cause in (("excuse", "not_recomputable", "near_miss"), ("reading", "differs", "average")):
        right, wrong = (ruled(printed, "sum", "5.0 3.0", **{change: "Pooled."}) for printed in ("8.0", "9.0"))
        assert (right.verdict, right.cause, wrong.verdict, wrong.cause) == ("consistent", None, verdict, cause)


@pytest.mark.parametrize(
    ("printed", "row", "verdict", "shown"),
    [
        ("52%", None, "consistent", "52%"),
        ("52%", held("0.52", "not_recomputable"), "consistent", "52%"),
        ("52%", held("0.521"), "compatible", "52%"),
        ("52%", held("0.52", "consistent", "summary"), "consistent", "52%"),
        ("52%", held("0.61", "differs"), "differs", "61%"),
        ("53%", held("0.52"), "differs", "52%"),
    ],
)
def test_a_repeat_follows_its_cell_and_is_never_confirmed(printed, row, verdict, shown):
    found = ruled(printed, "repeat", "0.52", [row], times=100)
    assert (found.verdict, found.recomputed) == (verdict, shown)
