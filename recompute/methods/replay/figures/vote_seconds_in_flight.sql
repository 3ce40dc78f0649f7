-- The latency of j calls, divided by the declared number of requests in flight.
-- unit: seconds
-- undefined: it needs latencies in the rows and in_flight in the declaration
select
    position as j,
    position * median(median_seconds) / in_flight as value,
    position * max(latency_resolution) / in_flight as uncertainty
from sweep_times
cross join arms
cross join resolutions
cross join replay_settings
group by position, in_flight
