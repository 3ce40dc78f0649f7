-- The exact two-sided sign test of two models, on the cases that only one of them has jointly right in every received
-- repeat. It is not adjusted for the number of pairs.
select model, versus, wins, losses from case_comparisons
