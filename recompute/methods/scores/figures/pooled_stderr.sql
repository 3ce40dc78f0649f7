-- The standard error of pooled_mean, from the variance pooled within tasks.
-- tally: score_tally
-- undefined: it needs two scored items of one task, in different clusters
select system, scorer, pooled_stderr as value
from suite_errors
