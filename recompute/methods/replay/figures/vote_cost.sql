-- The price of j calls: j × the mean cost of a measurement call.
-- unit: dollars
-- undefined: it needs a charge for every call, or token counts and both declared prices
select position as j, position * usd / call_count as value
from spending
cross join arms
where phase = 'measurement'
