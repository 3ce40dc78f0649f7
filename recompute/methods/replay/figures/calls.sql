-- The calls that were sent, in the whole study or in one phase.
-- unit: count
-- tally: call_tally
select phase, call_count as value, is_input and phase != 'measurement' as is_input from spending
