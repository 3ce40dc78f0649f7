-- The source gives no log of switches, so there is nothing to count.
select
    combination,
    null as actual_eligible_application_count,
    "E002-Q01" = 'minute_randomization' as minute_rows_are_new_assignments
from selected
