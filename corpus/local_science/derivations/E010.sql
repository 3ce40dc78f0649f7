-- Exclusions leave the retained cases. Each gives a record per range, and one assignment if it is drawn jointly.
with retained as (
    select *, initial_EUs - precipitation_QC_exclusions - generator_exclusions as retained_EUs from trial
)
select
    combination,
    initial_EUs as original_EUs,
    retained_EUs,
    case "E010-Q01"
        when 'complementary_assignment' then retained_EUs
        when 'both_seeded' then retained_EUs
        when 'permanent_range' then 0
    end as joint_assignment_events,
    retained_EUs * ranges_per_EU as range_level_records,
    "E010-Q01" = 'independent_assignments' as independent_range_draws_claim
from selected, retained
