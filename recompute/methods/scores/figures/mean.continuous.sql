-- The mean of item means, for scores not all from 0 to 1. An item's mean is over its scored epochs. The interval
-- resamples whole clusters, or whole items where there are none.
-- unit: number
-- tally: score_tally
select system, task, scorer, drawn_as as cluster, weight, mean as numerator, 1 as denominator
from mean_patterns
join series using (series)
where not is_bounded
