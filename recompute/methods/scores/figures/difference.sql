-- The mean of `system` minus that of `versus`, over the items that both scored, for scores from 0 to 1.
-- unit: difference
-- usual: 0
-- undefined: the two systems have no scored item in common
select system, versus, task, scorer, drawn_as as cluster, weight, gap as numerator, 1 as denominator
from paired_gaps
where is_bounded
