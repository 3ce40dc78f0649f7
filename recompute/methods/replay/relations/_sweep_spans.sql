-- One row per sweep with start times: its first and last start, and its last reply in microseconds since 1970.
select
    sweep,
    min(started_at) as first_start,
    max(started_at) as last_start,
    max(epoch_us(started_at) + round(latency_seconds * 1e6)::bigint) as last_reply_us
from numbered_calls
where started_at is not null
group by sweep
