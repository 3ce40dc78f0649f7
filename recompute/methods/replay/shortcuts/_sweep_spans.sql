-- One row per sweep with start times: its first and last start, and its last reply in microseconds since 1970.
select
    sweep,
    min(counts.first_start) as first_start,
    max(counts.last_start) as last_start,
    max(epoch_us(counts.last_start) + round(latency_seconds * 1e6)::bigint) as last_reply_us
from _latency_counts as counts
where counts.first_start is not null
group by sweep
