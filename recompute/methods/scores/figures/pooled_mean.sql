-- The mean over the items of all tasks, so that a task weighs as much as it has items. For scores from 0 to 1.
-- unit: rate
-- tally: score_tally
-- undefined: no row has a score
select system, scorer, drawn_as as cluster, weight, mean as numerator, 1 as denominator
from mean_patterns
join task_shares using (series)
where is_bounded
