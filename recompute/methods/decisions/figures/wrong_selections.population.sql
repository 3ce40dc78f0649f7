-- A population's received answers to original packets that are not the reference: in all, and by Choice.
-- unit: count
select population, "case", choice, count(*) filter (option <> reference) as value
from choice_answers
join populations using (model)
where variant = 'original'
group by population, rollup (("case", choice))
