-- The share of items whose scored epochs all have the same score, among the items with two or more.
-- unit: rate
-- usual: 1
-- tally: score_tally
-- undefined: no item has two scored epochs
select system, task, scorer, drawn_as as cluster, weight, is_constant::int as numerator, 1 as denominator
from pass_patterns
join series using (series)
where epochs > 1
