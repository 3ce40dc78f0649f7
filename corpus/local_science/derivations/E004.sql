-- Parent lots can be counted only when every portion of the blend names its lot.
with lots as (
    select count(distinct lot) as named, count(lot) = count(*) as is_complete from portions
)
select
    combination,
    case when lots.is_complete then lots.named end as exact_parent_lot_count,
    "E004-Q02" = 'complete_assignment' as complete_assignment_available
from selected, lots
