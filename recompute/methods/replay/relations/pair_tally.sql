-- One row per cut, sweep and outcome of the planned pairs.
select
    cut,
    sweep,
    case
        when answered & 3 = 3 then 'answered'
        when bit_count(sent) <= 1 then 'excluded: single call'
        when sent & 3 != 3 then 'excluded: no row for one of the pair'
        else 'unanswered: ' || pair_cause
    end as outcome,
    sum(total) as total
from set_outcomes
group by all
