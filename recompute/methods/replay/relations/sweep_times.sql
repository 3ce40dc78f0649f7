-- One row per sweep: its first start, last start and last end, and the median latency of its answered calls.
-- stored: true
with spans as (
    select
        sweep,
        min(started_at) as first_start,
        max(started_at) as last_start,
        max(epoch_us(started_at) + round(latency_seconds * 1e6)::bigint) as last_reply_us
    from numbered_calls
    where started_at is not null
    group by sweep
),
latencies as (
    select sweep, median(latency_seconds) as median_seconds
    from numbered_calls
    where latency_seconds is not null and probability is not null
    group by sweep
)
select
    sweep,
    first_start,
    last_start,
    (if(epoch_us(last_start) > last_reply_us, epoch_us(last_start), last_reply_us) - epoch_us(first_start)) / 1e6 as span_seconds,
    median_seconds
from (select distinct sweep from set_patterns)
left join spans using (sweep)
left join latencies using (sweep)
