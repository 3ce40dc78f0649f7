-- Whether a sweep's span fits the declared window: `yes` or `no`. No row is dropped if it does not.
-- undefined: it needs start times and latencies in the rows, and window_minutes in the declaration
select sweep, case span_seconds <= 60 * window_minutes when true then 'yes' when false then 'no' end as value
from sweep_times
cross join replay_settings
