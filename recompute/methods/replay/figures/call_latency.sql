-- The median latency of the answered calls, in the whole study or in one sweep.
-- unit: seconds
-- tally: call_tally
-- undefined: the rows have no latencies
with medians as (
    select null as sweep, median(latency_seconds) as value
    from padded_calls
    where latency_seconds is not null and probability is not null
    union all
    select sweep, median_seconds from sweep_times
)
select sweep, value, latency_resolution as uncertainty
from medians
cross join resolutions
