-- A level of correctness summed over a population of models, on planned or received denominators.
-- interval: none
select population, level, "over", sum(numerator) as numerator, sum(denominator) as denominator
from model_scores
join populations using (model)
group by population, level, "over"
