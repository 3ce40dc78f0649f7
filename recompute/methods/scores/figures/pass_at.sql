-- pass@k: the chance that at least one of k epochs passes, averaged over the items with k or more scored epochs.
-- unit: rate
-- tally: attempt_tally
-- undefined: no item has this many scored epochs
select system, task, scorer, k, drawn_as as cluster, weight, any_pass as numerator, 1 as denominator
from pass_chances
join series using (series)
where not (is_independent and k = 1)
