-- Percentiles of latency, by nearest rank.
-- unit: seconds
with sorted as (
    select list(latency_seconds order by latency_seconds) as seconds from calls
)
select percentile, seconds[(percentile * len(seconds) + 99) // 100] as value
from sorted
cross join (values (50), (95)) as percentiles(percentile)
