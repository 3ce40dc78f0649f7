-- Requests that came back with a valid option for every Choice, of those planned.
-- interval: none
-- tally: request_tally
select model, count_if(is_received) as numerator, count(*) as denominator
from deliveries
group by model
