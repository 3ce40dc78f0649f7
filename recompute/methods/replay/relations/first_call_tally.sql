-- One row per cut and outcome of the sets' first calls.
select
    cut,
    case
        when answered & 1 = 1 then 'answered'
        when sent & 1 = 0 then 'excluded: no row for the first call'
        else 'unanswered: ' || pair_cause
    end as outcome,
    sum(total) as total
from set_outcomes
group by all
