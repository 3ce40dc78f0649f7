-- A sweep's span, from its first start to its last end.
-- unit: seconds
-- tally: call_tally
-- undefined: it needs start times and latencies
select sweep, span_seconds as value, start_resolution + latency_resolution as uncertainty
from sweep_times
cross join resolutions
