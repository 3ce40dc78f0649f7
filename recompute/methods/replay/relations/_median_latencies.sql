-- One row per sweep, and one with a null sweep for the whole study: the median latency of the answered calls.
-- stored: true
select sweep, median(latency_seconds) as median_seconds
from numbered_calls
where latency_seconds is not null and probability is not null
group by rollup (sweep)
