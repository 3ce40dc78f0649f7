-- The input tokens of j calls: j × the mean over the measurement calls.
-- undefined: some calls have no token count
select position as j, position * input_tokens / call_count as value
from spending
cross join arms
where phase = 'measurement'
