-- Received responses with every label right and an output wrong, over a population: in all, and by the wrong value,
-- which is written as JSON without its quotation marks.
-- unit: count
select
    population,
    "case",
    output,
    replace(derived, '"', '') as derived,
    count(distinct (model, "case", repeat)) as value
from hidden_errors
join populations using (model)
group by population, "case", output, hidden_errors.derived
union all
select population, null, null, null, count(distinct (model, "case", repeat)) filter ("case" is not null)
from populations
left join hidden_errors using (model)
group by population
