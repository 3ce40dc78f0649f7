-- The mean of the tasks' means, so that every task weighs the same.
-- tally: score_tally
-- undefined: a task has no scored row
select system, scorer, if(scored_tasks = task_count, fsum(series_mean order by series_mean) / task_count, null) as value
from task_shares
group by system, scorer, scored_tasks, task_count
