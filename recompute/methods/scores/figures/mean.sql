-- The mean of item means, for scores from 0 to 1. An item's mean is over its scored epochs. The interval resamples
-- whole clusters, or whole items where there are none.
-- unit: rate
-- tally: score_tally
-- undefined: no row has a score
select system, task, scorer, drawn_as as cluster, weight, mean as numerator, 1 as denominator
from mean_patterns
join series using (series)
where is_bounded and not is_binomial
