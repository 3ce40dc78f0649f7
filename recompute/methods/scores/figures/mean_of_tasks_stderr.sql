-- The standard error of mean_of_tasks.
-- tally: score_tally
-- undefined: every task needs two scored items, in different clusters
select system, scorer, mean_of_tasks_stderr as value
from suite_errors
