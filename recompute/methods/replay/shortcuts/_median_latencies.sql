-- One row per sweep, and one with a null sweep for the whole study: the median latency of the answered calls.
-- stored: true
with counted as (
    select sweep, latency_seconds, sum(answered) as calls
    from _latency_counts
    where latency_seconds is not null and answered > 0
    group by grouping sets ((sweep, latency_seconds), (latency_seconds))
),

ranked as (
    select
        *,
        sum(calls) over (partition by sweep order by latency_seconds) as up_to,
        sum(calls) over (partition by sweep) as total
    from counted
)

-- What is left is the latency of the middle call, or those of the middle two.
select sweep, median(latency_seconds) as median_seconds
from ranked
where up_to >= total / 2 and up_to - calls <= total / 2
group by sweep
