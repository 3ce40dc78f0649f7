-- Planned requests with no complete response, by cause. `invalid` had a missing or unlisted answer;
-- `absent` has no row.
-- unit: count
select model, outcome as cause, count(*) as value from deliveries where not is_received group by model, outcome
