-- The mean of item means over all planned rows, so that an unscored row earns no credit. For scores from 0 to 1.
-- unit: rate
-- interval: none
-- tally: score_tally
select system, task, scorer, 'planned' as "over", lowest_sum as numerator, planned_items as denominator
from series
join planned_means using (series)
