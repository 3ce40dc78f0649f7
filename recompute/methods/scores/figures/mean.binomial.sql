-- The share of scored items that are right, where each item stands alone and has one score, of 0 or 1.
-- interval: exact or bootstrap
-- tally: score_tally
-- undefined: no row has a score
select system, task, scorer, coalesce(summed_means, 0)::bigint as numerator, scored_items as denominator
from series
join series_means using (series)
where is_binomial
