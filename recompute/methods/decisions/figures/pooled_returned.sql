-- Requests that came back complete, of those planned, summed over a population of models.
-- interval: none
select population, count_if(is_received) as numerator, count(*) as denominator
from deliveries
join populations using (model)
group by population
