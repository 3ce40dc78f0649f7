-- One row per sweep and outcome of the planned calls.
-- stored: true
select sweep, 'answered' as outcome, sum(answered) as total
from call_counts
group by sweep
union all
select coalesce(sweep, 1), 'unanswered: ' || coalesce(nullif(status, 'ok'), 'no probability'), count(*)
from padded_calls
where probability is null
group by all
