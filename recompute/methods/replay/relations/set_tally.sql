-- One row per cut, j and outcome of the planned sets.
select
    cut,
    position as j,
    case
        when sent != answered then 'unanswered: ' || set_cause
        when sent & (2 * bit - 1) != 2 * bit - 1 then 'excluded: too few calls'
        else 'answered'
    end as outcome,
    sum(total) as total
from set_outcomes
cross join arms
group by all
