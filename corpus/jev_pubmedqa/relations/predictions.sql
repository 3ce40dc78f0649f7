-- One row per system and call. The system label_prior always answers with the share of items whose label is yes.
-- A probability of exactly 0.5 picks neither label, so it is wrong.
with answers as (
    select
        unnest(['jev', 'label_prior']) as system,
        item,
        target,
        unnest([probability, base_rate])::decimal(7, 6) as p,
        base_rate::decimal(7, 6) as prior
    from calls
    join items using (item)
    cross join (select avg(target) as base_rate from items)
)
select
    system,
    item,
    if(target = 1, p > 0.5, p < 0.5)::int as correct,
    greatest(p, 1 - p) as confidence,
    2 * (p - target) * (p - target) as loss,
    2 * (prior - target) * (prior - target) as prior_loss
from answers
