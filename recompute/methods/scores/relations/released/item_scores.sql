-- One row per series and item, with the mean of its scored epochs.
select names.series, totals.* exclude (system, task, scorer), total / nullif(scored, 0) as mean
from item_totals as totals
join series_names as names
    on (totals.system, totals.task, totals.scorer) is not distinct from (names.system, names.task, names.scorer)
