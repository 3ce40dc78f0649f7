-- The unit of aggregation decides how many values the ensemble holds.
select
    combination,
    paired_realizations,
    paired_realizations * executions_per_pair as paired_execution_count,
    case "E006-Q02"
        when 'individual_execution' then paired_execution_count
        when 'pair_average' then paired_realizations
        when 'pair_difference' then paired_realizations
        when 'all_runs_average' then 1
    end as values_entering_pair_ensemble
from selected, ensemble
