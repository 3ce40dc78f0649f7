-- A series has one growth history if its plates share a culture, and otherwise one per plate.
with totals as (
    select experiment, count(*) as plates, sum(resistant_colonies) as colonies
    from platings
    group by experiment
),
histories as (
    select
        *,
        "B002-Q01" = 'both_shared'
            or ("B002-Q01" = 'shared_then_separate' and experiment = '11a')
            or ("B002-Q01" = 'separate_then_shared' and experiment = '11') as is_one_culture
    from selected, totals
)
select
    combination,
    json_group_object(experiment, plates) as platings,
    json_group_object(experiment, case when is_one_culture then 1 else plates end) as growth_histories,
    json_group_object(experiment, colonies) as colony_totals,
    null as exact_mutation_origins
from histories
group by combination
