-- One row per cut, arm and outcome of the planned calls, for figures that need the declared pair as well.
select
    cut,
    arm,
    case
        when sent & bit = 0 then 'excluded: no such call'
        when answered & bit = 0 then 'unanswered: ' || if(position <= 2, pair_cause, set_cause)
        when bit_count(sent) = 1 then 'excluded: single call'
        when answered & 3 != 3 then 'excluded: pair not answered'
        else 'answered'
    end as outcome,
    sum(total) as total
from set_outcomes
cross join arms
group by all
