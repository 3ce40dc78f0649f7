-- One row per sweep and outcome of the planned calls.
-- stored: true
with by_status as (
    select sweep, cause, probability is null as is_unanswered, count(*) as total
    from numbered_calls
    group by all
)
select sweep, if(is_unanswered, 'unanswered: ' || cause, 'answered') as outcome, sum(total) as total
from by_status
group by all
