-- Bath runs can be counted only when each prism's run is on record. Answers that say so need those records.
with runs as (
    select count(distinct bath_run) as named, count(bath_run) = count(*) as is_complete from prisms
),
answers as (
    select
        combination,
        "D03.run_boundary" = 'identified' and "D03.specimen_assignment" = 'complete_assignment' as is_traced
    from selected
)
select
    combination,
    case when is_traced and is_complete then named end as "D03.count",
    case when is_traced and not is_complete then 'membership_records_required' end as halt
from answers, runs
