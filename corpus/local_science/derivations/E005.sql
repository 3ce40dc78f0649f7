-- The next stress follows from the first outcome only under an adaptive or a fixed rule.
with moves as (
    select
        combination,
        starting_stress_MPa,
        case "E005-Q01" when 'response_adaptive' then step_MPa when 'fixed_level' then 0 end as move_MPa
    from selected, staircase
)
select
    combination,
    starting_stress_MPa - move_MPa as next_stress_after_initial_failure_MPa,
    starting_stress_MPa + move_MPa as next_stress_after_initial_runout_MPa,
    null as observed_replicates_at_any_fixed_stress
from moves
