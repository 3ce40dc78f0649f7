-- Models of a population that answered every planned Choice of the original packets right, of all its models.
-- interval: none
with marked as (
    select model, bool_and(option is not distinct from reference) as is_perfect
    from choice_answers
    where variant = 'original'
    group by model
)
select population, count_if(is_perfect) as numerator, count(*) as denominator
from marked
join populations using (model)
group by population
