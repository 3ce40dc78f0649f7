-- One row per system, task, scorer and item, with the mean of its scored epochs.
select
    system,
    task,
    scorer,
    item,
    cluster,
    weight,
    mean,
    scored,
    passed,
    scored > 1 as is_repeated,
    full_marks,
    can_pass
from item_results
join series_names using (series)
join scales using (series)
