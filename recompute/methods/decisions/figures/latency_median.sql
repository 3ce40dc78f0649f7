-- The median latency of received requests in seconds, interpolated between the middle two.
-- unit: seconds
-- undefined: no received request has a latency
select model, median(latency_seconds) filter (is_received) as value from deliveries group by model
