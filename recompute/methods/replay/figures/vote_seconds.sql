-- The latency of j calls one after another: j × the median of the sweeps' median latencies.
-- unit: seconds
-- undefined: the rows have no latencies
select position as j, position * median(median_seconds) as value, position * max(latency_resolution) as uncertainty
from sweep_times
cross join arms
cross join resolutions
group by position
