-- One row per sweep and latency: how many calls answered that fast, and when the first and the last started.
-- stored: true
select sweep, latency_seconds, count(probability) as answered, min(started_at) as first_start, max(started_at) as last_start
from numbered_calls
group by sweep, latency_seconds
