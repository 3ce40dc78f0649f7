-- One row per series and item, with the mean of its scored epochs.
-- stored: true
select names.series, totals.* exclude (system, task, scorer, distinct_epochs), total / nullif(scored, 0) as mean
from item_sums as totals
join series_names as names
    on totals.system is not distinct from names.system
    and totals.task is not distinct from names.task
    and totals.scorer is not distinct from names.scorer
