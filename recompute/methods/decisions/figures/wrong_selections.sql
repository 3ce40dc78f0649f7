-- A model's received answers to original packets that are not the reference.
-- unit: count
select model, count(*) filter (option <> reference) as value
from choice_answers
where variant = 'original'
group by model
