-- Packets on which all of a model's received repeats select the same options, of those with at least two.
-- interval: none
with packets as (
    select model, count(combination) > 1 as is_repeated, count(distinct combination) = 1 as is_constant
    from responses
    group by model, "case", variant
)
select model, count_if(is_repeated and is_constant) as numerator, count_if(is_repeated) as denominator
from packets
group by model
