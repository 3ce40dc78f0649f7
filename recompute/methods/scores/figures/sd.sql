-- The standard deviation of the item means, with the divisor n - 1.
-- tally: score_tally
-- undefined: it needs two scored items
select system, task, scorer, sd as value
from series_names
join item_spreads using (series)
