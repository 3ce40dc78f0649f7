-- One row per series of a system and scorer that span several tasks, with the totals over those tasks.
select
    series,
    system,
    scorer,
    item_count,
    series_mean,
    bool_and(is_bounded) over suite as is_bounded,
    count(*) over suite as task_count,
    count(series_mean) over suite as scored_tasks,
    sum(item_count) over suite as suite_items
from series
join series_means using (series)
window suite as (partition by system, scorer)
qualify task_count > 1
