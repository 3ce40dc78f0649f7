-- Choices whose selected option is the reference, of those planned or of those received.
-- Repeats of a case are not independent, so this has no interval: see `cases_right`.
-- interval: none
-- tally: scored_request_tally
select
    model,
    "over",
    count(*) filter (option = reference) as numerator,
    count_if(is_received or "over" = 'planned') as denominator
from choice_answers, (values ('planned'), ('received')) as denominators ("over")
where variant = 'original'
group by model, "over"
