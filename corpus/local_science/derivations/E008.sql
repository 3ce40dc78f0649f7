-- Runs that agree on all eight signs are repeats. No other relation gives pure error.
with settings as (
    select count(*) as runs, list_sort(list(run)) as run_numbers from runs group by factor_settings
),
totals as (
    select
        sum(runs) as run_count,
        count(*) as distinct_complete_settings,
        list_sort(list(run_numbers) filter (runs > 1)) as repeated_column_groups,
        count(*) filter (runs = 1) as singleton_settings,
        sum(runs - 1) as pure_error_df
    from settings
)
select
    combination,
    totals.*,
    case when "E008-Q01" <> 'complete_setting_equality' then 'exact_replication_relation_not_selected' end as halt
from selected, totals
