"""The judge alone: what it allows, and that no verdict is better than its claim's weakest link."""

import re
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from unittest import mock

import pytest

from checks.recompute.support.scores_study import scores_package
from recompute import InputError
from recompute.engine.database import Database
from recompute.engine.figure import Figure
from recompute.engine.method import Leeway
from recompute.engine.metric import Metric
from recompute.engine.origin import Origin
from recompute.engine.workspace import Workspace
from recompute.judge.agreement import Comparison, Target, compare_number
from recompute.judge.parts import agrees, compare, given_for, worst_of
from recompute.judge.verdict import judge
from recompute.methods import METHODS
from recompute.plan.claim import ChosenBy
from recompute.plan.claims_file import claim_of
from recompute.plan.plan import Plan
from recompute.plan.relation import Relation, Rule, Term
from recompute.statistics.interval import Interval, Undefined
from recompute.statistics.named import IgnoresClusters

SHARE = {"unit": "rate"}


def compared(printed, value, unit="number", target=(), **columns):
    claim = claim_of("s.m", printed, **columns)
    return compare_number(claim, claim.printed.numbers[0], Target(Fraction(value), unit, **dict(target)))


@pytest.mark.parametrize(
    ("printed", "value", "more", "verdict"),
    [
        ("7.2", "7.25", {}, "confirmed"),
        ("7.2", "7.15", {}, "confirmed"),
        ("7.2", "7.25000001", {}, "differs"),
        ("7.2", "7.14999999", {}, "differs"),
        ("7.20000000000000000", "7.200000000001", {}, "confirmed"),
        ("7.20000000000000000", "7.20000000001", {}, "differs"),
        ("7.2", "7.21", {"exact": "true"}, "differs"),
        ("1", "0.99", {}, "differs"),
        ("2", "1.99", {}, "confirmed"),
        ("1%", "0.012", SHARE, "confirmed"),
        ("$1", "0.99", {}, "confirmed"),
        ("50%", "0.5", SHARE | {"scale": "percent"}, "confirmed"),
        ("70", "72", {"tolerance": "2"}, "compatible"),
        ("7.20000000000000000", "7.2000000000078", {}, "differs"),
        ("0.5", "0", {"tolerance": "0.45"}, "compatible"),
        ("-0.5", "0", {"tolerance": "0.45"}, "compatible"),
        ("<5", "5.4", {"tolerance": "0.25", "target": {"uncertainty": 0.25}}, "compatible"),
        ("<5", "4.9", {"target": {"if_ties": (4.9, 5.5)}}, "compatible"),
        ("100", "0.999", SHARE | {"scale": "percent"}, "confirmed"),
        ("12", "12.4", {"unit": "count"}, "confirmed"),
        ("1.2e3", "1234", {"unit": "count"}, "confirmed"),
        ("71.2%", "71.2", {"target": {"full_marks": 100}}, "confirmed"),
        ("250 ms", "0.25", {"unit": "seconds", "target": {"full_marks": 100}}, "confirmed"),
        ("7.2", "7.2", {"tolerance": "0.1"}, "compatible"),
        ("7.2", "7.35", {"tolerance": "0.1"}, "compatible"),
        ("7.2", "7.05", {"tolerance": "0.1"}, "compatible"),
        ("7.2", "7.36", {"tolerance": "0.1"}, "differs"),
        ("50%", "0.52", SHARE | {"tolerance": "2%"}, "compatible"),
        ("50%", "0.53", SHARE | {"tolerance": "2%"}, "differs"),
        ("7.25", "7.25", {"target": {"uncertainty": 0.0078125}}, "confirmed"),
        ("7", "7", {"target": {"uncertainty": 1}}, "confirmed"),
        ("7.2", "7.2", {"target": {"uncertainty": 0.25}}, "compatible"),
        ("7.2", "7.0", {"target": {"uncertainty": 0.25}}, "compatible"),
        ("7.2", "7.4", {"target": {"uncertainty": 0.25}}, "compatible"),
        ("7.2", "6.8", {"target": {"uncertainty": 0.25}}, "differs"),
        ("7.2", "7.2", {"target": {"monte_carlo": (7, 7.5)}}, "compatible"),
        ("7.6", "7.2", {"target": {"monte_carlo": (7, 7.5)}}, "differs"),
        ("7.2", "7.2", {"target": {"if_ties": (7, 7.5)}}, "compatible"),
        ("7.2", "7.2", {"target": {"if_ties": (7.19, 7.21)}}, "confirmed"),
        ("7.5", "7.2", {"target": {"if_ties": (7, 7.5)}}, "compatible"),
        ("7.6", "7.2", {"target": {"if_ties": (7, 7.5)}}, "differs"),
        ("7.20000000000000000", "7.200000000007", {}, "confirmed"),
        ("<5", "4.9", {}, "confirmed"),
        ("<5", "5", {}, "differs"),
        ("≤5", "5", {}, "confirmed"),
        (">5", "5", {}, "differs"),
        ("≥5", "5", {}, "confirmed"),
        ("<5", "1", {"tolerance": "0.5"}, "compatible"),
        ("<5", "5.4", {"tolerance": "0.5"}, "compatible"),
        (">5", "4.6", {"tolerance": "0.5"}, "compatible"),
        ("<5", "5.5", {"tolerance": "0.5"}, "differs"),
        ("<5", "4.9", {"target": {"uncertainty": 0.25}}, "compatible"),
        ("<5", "4.9", {"target": {"monte_carlo": (4.5, 5.5)}}, "compatible"),
    ],
)
def test_what_a_printed_number_is_allowed(printed, value, more, verdict):
    assert compared(printed, value, **more).verdict == verdict


@pytest.mark.parametrize(
    ("printed", "value", "more", "shown", "note"),
    [
        ("7.2", "7.14", {}, "7.1", ""),
        ("7.2%", "0.0814", SHARE, "8.1%", ""),
        ("0.5", "0.84321", {}, "0.843", ""),
        ("0.5", "1.04321", {}, "1.0", ""),
        ("0.5", "0.5", {}, "0.5", ""),
        ("0.50", "0.1", {}, "0.10", ""),
        ("0.50", "0.095", {}, "0.0950", ""),
        ("0.5", "0", {}, "0.0", ""),
        ("<5", "4.12345", {}, "4.123", ""),
        ("<5.00001", "4.1234567", {}, "4.12346", ""),
        ("0.1", "0.1234", {}, "0.123", "the rows give 0.123"),
        ("0.2", "0.23456", {}, "0.235", "the rows give 0.23456"),
        ("0.3", "0.3456", {}, "0.346", ""),
        ("100.0%", "0.99961", SHARE, "100.0%", "the rows give 99.961"),
        ("100.0", "99.961", {"target": {"full_marks": 100}}, "100.0", "the rows give 99.961"),
        ("1.00", "1.001", {}, "1.00", ""),
        ("0.1", "0.1", {}, "0.1", ""),
        ("50.0%", "0.50001", SHARE, "50.0%", ""),
        ("7.2", "7.2", {"tolerance": "0.25"}, "7.2", "tolerance of 0.25"),
        ("72%", "0.72", SHARE | {"target": {"if_ties": (0.7, 0.75)}}, "72%", "may be 70 to 75"),
        ("two thirds", "0.6", {}, "0.6000", "Words are taken exactly"),
        ("nine", "8", {}, "8", ""),
        ("two thirds", "0.3", {"tolerance": "0.1"}, "0.3000", ""),
        ("72%", "0.72", SHARE | {"target": {"if_ties": (0.701234, 0.756789)}}, "72%", "may be 70.12 to 75.68"),
        ("0.1", "0.100000000001", {}, "0.100", ""),
        ("0.1", "0.1000000000015", {}, "0.100", "the rows give 0.100"),
        ("100.0", "100.00000000005", {"target": {"full_marks": 100}}, "100.0", ""),
        (f"<0.{'5' * 20}", "1/3", {}, f"0.{'3' * 17}", ""),
        (f"0.{'5' * 35}", "1/3", {}, f"0.{'3' * 30}", ""),
    ],
)
def test_what_is_shown_beside_it(printed, value, more, shown, note):
    result = compared(printed, value, **more)
    assert result.recomputed == shown and bool(note) == bool(result.note)
    assert re.search(rf"{re.escape(note)}(?!\d)", result.note)


@pytest.mark.parametrize("more", [{"tolerance": "1"}, {"scale": "per_10000"}, {"unit": "count"}])
def test_an_allowance_or_a_unit_that_cannot_be_meant_is_refused(more):
    with pytest.raises(InputError):
        compared("50%", "0.5", **SHARE | more)


def figure(value=Fraction(1, 4), interval=None, is_count=False, **more):
    metric = Metric("m", "", "", is_count=is_count)
    more = {"numerator": 10, "denominator": 40} | more
    return Figure("s", metric, {}, value, "rate", **more).with_interval(interval)


EXACT = Interval(0.125, 0.425, "exact", "exact")
SEEDED = replace(EXACT, monte_carlo=((0.1, 0.15), (0.4, 0.45)))


@pytest.mark.parametrize(
    ("printed", "against", "columns", "verdict", "shown"),
    [
        ("10/40 (25.0)", figure(), {"scale": "percent"}, "confirmed", "10 of 40 (25.0)"),
        ("10/41 (25.0%)", figure(), {}, "differs", "10 of 40 (25.0%)"),
        ("25.0% [12.5, 42.6]", figure(interval=EXACT), {}, "differs", "25.0% (12.5% to 42.5%)"),
        ("25.0% [12.5, 42.5]", figure(), {}, "not_recomputable", "25.0% (–)"),
        ("[0.11, 0.44]", figure(interval=SEEDED), {}, "compatible", "0.13 to 0.43"),
        ("0.150", figure(interval=EXACT), {"part": "margin"}, "confirmed", "0.150"),
        ("0.125", figure(interval=SEEDED), {"part": "margin"}, "compatible", "0.150"),
        ("0.175", figure(interval=SEEDED), {"part": "margin"}, "compatible", "0.150"),
        ("0.123", figure(interval=SEEDED), {"part": "margin"}, "differs", "0.150"),
        ("0.177", figure(interval=SEEDED), {"part": "margin"}, "differs", "0.150"),
        ("10", figure(is_count=True), {}, "confirmed", "10"),
        ("0.25", figure(is_count=True), {}, "confirmed", "0.25"),
        ("25", figure(is_count=True), {"scale": "percent"}, "confirmed", "25"),
        ("<1", figure(is_count=True), {}, "confirmed", "0.2500"),
        ("10", figure(numerator=None), {"part": "numerator"}, "not_recomputable", None),
        ("0.25", figure(None, undefined="no rows"), {}, "not_recomputable", None),
        ("unknown", figure(), {}, "differs", "0.250000"),
        ("True", figure("true"), {}, "confirmed", "true"),
        ("Yes", figure("yes"), {}, "differs", "yes"),
        ("22 September 2026", figure("2026-09-22"), {}, "confirmed", "2026-09-22"),
    ],
)
def test_each_number_is_compared_with_its_own_part(printed, against, columns, verdict, shown):
    result = compare(claim_of("s.m", printed, **columns), against)
    assert (result.verdict, result.recomputed) == (verdict, shown)


def test_a_count_has_no_scale_of_its_own():
    with pytest.raises(InputError, match="unit is count"):
        compare(claim_of("s.m", "10 of 40", scale="percent"), figure())


def test_a_claim_that_does_not_suit_a_figure_does_not_agree_with_it():
    assert agrees(claim_of("s.m", "25%"), figure())
    assert not agrees(claim_of("s.m", "$0.25"), figure())
    with pytest.raises(InputError, match="single printed number"):
        compare(claim_of("s.m", "10 of 40", part="low"), figure())


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    rows = [[f"m{system}", item, int(item < 10 + system)] for system in range(20) for item in range(40)]
    rows += [["stated", 0, 0.375]]
    rows += [[system, item, score] for system, score in (("repeated", 0.375), ("half", 0.5)) for item in range(3)]
    with closing(Workspace(scores_package(tmp_path_factory.mktemp("s"), "system,item,score", rows), METHODS)) as opened:
        yield opened


def ruled(workspace, printed, name="s.mean[system=m0]", **changes):
    (verdict,) = judge(Plan([replace(claim_of(name, printed), **changes)]), workspace)
    return verdict


@pytest.mark.parametrize("link", ChosenBy)
def test_values_alone_never_confirm(workspace, link):
    assert ruled(workspace, "25%", chosen_by=link).verdict == ("compatible" if link == "value" else "confirmed")
    assert ruled(workspace, "26%", chosen_by=link).verdict == "differs"


def test_an_excuse_turns_only_a_miss_into_no_verdict(workspace):
    assert ruled(workspace, "25%", excuse="another method").verdict == "confirmed"
    miss = ruled(workspace, "26%", excuse="another method")
    assert (miss.verdict, miss.note, miss.recomputed) == ("not_recomputable", "another method", "25%")


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [
        ("25%", "confirmed"),
        *((within, "compatible") for within in ("20%", "35%", "8/40", "14 of 40", "35% (14/40)", ">30%")),
        *((outside, "differs") for outside in ("19%", "36%", "7/40", "15/40", "14/41", "35% (8/40)", ">40%")),
    ],
)
def test_unread_replies_excuse_only_what_they_could_make_up(workspace, printed, verdict):
    with mock.patch.object(type(METHODS["scores"]), "leeway", return_value=Leeway(0.2, 0.35, "unread")):
        assert ruled(workspace, printed).verdict == verdict


@pytest.mark.parametrize(("printed", "given"), [("26%", 25), ("0.26", Fraction(1, 4)), ("11/40", 10)])
def test_a_verdict_passes_on_the_rows_value_in_the_printed_scale(workspace, printed, given):
    assert ruled(workspace, printed).given == given
    assert ruled(workspace, printed, excuse="another method").given is None


def test_words_pass_on_no_value_and_a_count_has_no_scale():
    assert given_for(claim_of("s.m", "1"), figure("yes")) is None
    assert given_for(claim_of("s.m", "yes"), figure()) is None
    assert given_for(claim_of("s.m", "2/8", scale="percent"), figure(numerator=2, denominator=8)) == 2


def test_unread_replies_excuse_no_count_that_has_no_total(workspace):
    lone = replace(workspace.study("s").figure("mean", system="m0"), denominator=None)
    with (
        mock.patch.object(type(METHODS["scores"]), "leeway", return_value=Leeway(0, 1, "unread")),
        mock.patch("recompute.judge.verdict.figure_of", return_value=lone),
    ):
        assert ruled(workspace, "1", part="numerator").verdict == "differs"


def test_a_verdict_tells_what_the_import_left_out(workspace):
    with mock.patch.object(workspace.study("s"), "origin", Origin(condition="split = 'test'")):
        assert "only the rows where split = 'test'" in ruled(workspace, "25%").note


@pytest.mark.parametrize(("printed", "verdict"), [("27%", "compatible"), ("28%", "differs")])
def test_a_figure_that_was_worked_out_from_rounded_cells_is_compatible(workspace, printed, verdict):
    cells = [claim_of(f"s.mean[system=m{system}]", text) for system, text in ((0, "25%"), (1, "28%"))]
    terms = tuple(Term(cell.printed.numbers[0], None, None, cell) for cell in cells)
    own = replace(claim_of("s.mean[system=m0]", printed), relation=Relation(Rule.MEAN, terms, "their mean"))
    ruling = judge(Plan([*cells, own]), workspace)[-1]
    assert (ruling.verdict, ruling.figure.value) == (verdict, Fraction(1, 4))


def test_a_claim_with_a_problem_gets_no_verdict(workspace):
    assert isinstance(ruled(workspace, "25%", problem="its label is unknown"), InputError)


def test_a_spread_counts_in_its_claims_verdict(workspace):
    assert ruled(workspace, "25% ± 6.9").verdict == "not_recomputable"
    for text, verdict in (("6.9%", "confirmed"), ("7.9%", "differs")):
        spread = claim_of("s.mean[system=m0]", text, part="stderr")
        assert ruled(workspace, f"25% ± {text}", spread=spread).verdict == verdict


@pytest.mark.parametrize(
    ("printed", "columns"),
    [("[12.7%, 41.2%]", {}), ("[14.2%, 40.2%]", {"interval": "wilson"}), ("[14.2%, 38.7%]", {"level": "0.9"})],
)
def test_an_interval_is_of_the_kind_and_level_that_its_claim_names(workspace, printed, columns):
    # The ends for 10 of 40 are those of statsmodels' proportion_confint.
    (verdict,) = judge(Plan([claim_of("s.mean[system=m0]", printed, **columns)]), workspace)
    assert verdict.verdict == "confirmed"


def test_half_marks_on_every_item_are_no_summary(workspace):
    assert ruled(workspace, "0.500", "s.mean[system=half]").verdict == "confirmed"


@pytest.mark.parametrize("system", ["stated", "repeated"])
def test_a_summary_value_is_consistent_or_differs(workspace, system):
    verdicts = [ruled(workspace, text, f"s.mean[system={system}]") for text in ("0.375", "0.385")]
    assert [(each.verdict, each.basis) for each in verdicts] == [("consistent", "summary"), ("differs", "summary")]


def test_a_verdict_says_its_basis_and_its_notes(workspace):
    own = ruled(workspace, "807", "select count(*) from scores")
    assert (own.verdict, own.basis, ruled(workspace, "25%").basis) == ("confirmed", "package_sql", "method")
    assert ruled(workspace, "1", "select 1").verdict == ruled(workspace, "1", missing="gone").verdict != "confirmed"
    notes = {"known_cause": "why.", "accepted": "old", "reading": "as read"}
    hit, miss = (ruled(workspace, text, **notes) for text in ("25% (+1.0)", "26%"))
    assert (hit.note, hit.is_accepted) == ("as read. +1.0 is not checked.", False)
    assert (miss.note, miss.is_accepted) == ("Known cause: why. as read Accepted: old", True)


@pytest.mark.parametrize(
    ("name", "printed", "verdict"),
    [
        ("correct[group=real]", "100%", "confirmed"),
        ("correct[group=real]", "20 of 20", "not_recomputable"),
        ("graded_items[group=real]", "20", "not_recomputable"),
    ],
)
def test_published_counts_confirm_what_follows_from_them_and_not_themselves(shipped, name, printed, verdict):
    found = ruled(shipped, printed, f"brief_grading.{name}")
    assert (found.verdict, found.basis, found.provenance) == (verdict, "counts", ("published_counts",))


def test_a_claims_sql_is_of_one_study(shipped):
    own = "select count(*) from scorecard"
    assert ruled(shipped, "1", own, study="brief_grading").study == "brief_grading"
    assert ruled(shipped, "1", own.replace("from ", "from brief_grading.")).study == "brief_grading"
    for sql in (own, "select count(*) from brief_grading.scorecard, jev_near_cut.calls"):
        assert "reads one study" in str(ruled(shipped, "1", sql))
    assert "no value from any table" in ruled(shipped, "1", "select 1").note
    assert ruled(shipped, "1", "select 1", missing="gone").note == "gone"


def test_a_score_that_the_import_made_up_confirms_nothing(workspace):
    for constants, verdict in (({"": "it is constant"}, "not_recomputable"), ({}, "confirmed")):
        with mock.patch.object(workspace.study("s"), "origin", Origin(constants=constants)):
            assert ruled(workspace, "25%").verdict == verdict


def test_a_plain_miss_has_no_note_and_is_not_accepted(workspace):
    miss = ruled(workspace, "26%")
    assert (miss.note, miss.is_accepted) == ("", False)
    assert ruled(workspace, "25% (+1.0)").note == "+1.0 is not checked."


def test_an_interval_that_ignores_clusters_differs_and_a_missing_one_says_why():
    def intervals(name, _):
        return IgnoresClusters("ignores them") if name == "wald" else Undefined("too few") if name else EXACT

    against = replace(figure(), intervals=intervals)
    wald, other = (compare(claim_of("s.m", "[0.125, 0.425]", interval=name), against) for name in ("wald", "t"))
    assert (wald.verdict, other.verdict, other.note) == ("differs", "not_recomputable", "no interval: too few")


def test_several_numbers_show_the_note_of_the_worst():
    results = [Comparison("confirmed", "1", "coarse"), Comparison("differs", "2"), Comparison("differs", "3", "why")]
    assert worst_of(results, "{} {} {}") == Comparison("differs", "1 2 3", "why")


def test_a_damaged_study_confirms_nothing(workspace):
    with mock.patch.object(workspace.study("s"), "damage", ["changed"]):
        assert [ruled(workspace, text).verdict for text in ("25%", "26%")] == ["not_recomputable", "differs"]


def test_a_claim_that_cannot_be_used_does_not_stop_the_others(workspace):
    claims = [claim_of(name, "25%") for name in ("s.meen", "t.mean", "s.mean[", "s.mean[system=m0]")]
    assert [isinstance(each, InputError) for each in judge(Plan(claims), workspace)] == [True, True, True, False]


def test_a_metric_is_counted_once_for_all_its_claims(workspace):
    ruled(workspace, "10", "s.scored_items[system=m0]")
    claims = [claim_of(f"s.scored_items[system=m{system}]", "40") for system in range(20)]
    with mock.patch.object(Database, "rows", side_effect=AssertionError("another statement")):
        assert {each.verdict for each in judge(Plan(claims), workspace)} == {"confirmed"}
