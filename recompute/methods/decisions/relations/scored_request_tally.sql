-- One row per model and outcome of the planned requests that are scored: original packets, controls aside.
select model, if(is_received, 'requests received', 'requests not received: ' || outcome) as outcome, count(*) as total
from responses
where variant = 'original' and route <> 'control'
group by all
