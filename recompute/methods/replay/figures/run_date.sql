-- The day, in UTC, on which the calls started; or the first and the last day, as `first to last`.
-- undefined: the rows have no start times
with days as (
    select min(first_start)::date as first_day, max(last_start)::date as last_day from sweep_times
)
select if(first_day = last_day, first_day::varchar, first_day || ' to ' || last_day) as value
from days
