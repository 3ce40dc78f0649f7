-- One row per series, k and outcome of the planned items.
select
    system,
    task,
    scorer,
    k,
    if(scored >= k, 'used', 'excluded: fewer than k scored epochs') as outcome,
    sum(weight) as total
from pass_patterns
join attempts using (series)
join series_names using (series)
group by all
