-- One row per sweep and outcome of the planned calls.
with outcomes as (
    select sweep, 'answered' as outcome, answered as total from call_counts
    union all
    select sweep, 'unanswered: ' || coalesce(nullif(status, 'ok'), 'no probability'), total - answered from call_counts
)
select sweep, outcome, sum(total) as total
from outcomes
where total > 0
group by sweep, outcome
