-- pass@1, where each item stands alone and has one score: the share of scored items that pass.
-- interval: exact or bootstrap
-- tally: attempt_tally
-- undefined: no row has a score
select system, task, scorer, 1 as k, passed_rows as numerator, scored_rows as denominator
from series
where can_pass and is_independent
