-- Responses with every selection right and every output exact, of those planned or of those received.
-- Repeats of a case are not independent, so this has no interval: see `cases_right`.
-- interval: none
-- tally: scored_request_tally
select model, "over", numerator, denominator from model_scores where level = 'joint'
