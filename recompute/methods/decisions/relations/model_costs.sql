-- One row per model: the mean cost of its received requests whose cost is known, and what that rests on.
-- stored: true
select
    model,
    count("case") as received,
    count(usd) as known,
    favg(usd order by usd) as mean_usd,
    if(min(basis) <> max(basis), 'mixed', min(basis)) as basis
from (select distinct model from deliveries)
left join costs using (model)
group by model
