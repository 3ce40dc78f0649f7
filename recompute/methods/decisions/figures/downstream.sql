-- Responses whose declared outputs all equal their references in value and type, of those planned or received.
-- Repeats of a case are not independent, so this has no interval: see `cases_right`.
-- interval: none
-- tally: scored_request_tally
select model, "over", numerator, denominator from model_scores where level = 'downstream'
