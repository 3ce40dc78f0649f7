-- The mean of `system` minus that of `versus`, over the items that both scored, for scores not all from 0 to 1.
-- unit: number
-- undefined: the two systems have no scored item in common
select system, versus, task, scorer, drawn_as as cluster, weight, gap as numerator, 1 as denominator
from paired_gaps
where not is_bounded
