-- The nearest-rank 95th percentile of received requests' latency in seconds: of n, the ⌈0.95 n⌉th fastest.
-- unit: seconds
-- undefined: no received request has a latency
with sorted as (
    select model, list_sort(list(latency_seconds) filter (is_received and latency_seconds is not null)) as latencies
    from deliveries
    group by model
)
select model, latencies[(95 * len(latencies) + 99) // 100] as value from sorted
