-- The mean over the items of all tasks, so that a task weighs as much as it has items. For scores on any other scale.
-- unit: number
-- tally: score_tally
select system, scorer, drawn_as as cluster, weight, mean as numerator, 1 as denominator
from mean_patterns
join task_shares using (series)
where not is_bounded
