-- One row per model and outcome of the planned requests.
select model, if(is_received, 'received', 'not received: ' || outcome) as outcome, count(*) as total
from responses
group by all
