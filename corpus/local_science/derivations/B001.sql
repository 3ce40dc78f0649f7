-- The third dioxin generation is counted. The Choices say who was injected and how far exposure reaches.
with f3 as (
    select
        sum(female_pups + male_pups) as pups,
        sum(weaned_litters) as litters,
        case when count(f0_ancestor) = count(*) then count(distinct f0_ancestor) end as ancestors
    from census
    where lineage = 'Dioxin' and generation = 3
)
select
    combination,
    pups as F3_pups,
    litters as F3_weaned_litters,
    case when "B001-Q01" in ('each_generation', 'f3_animals') then pups else 0 end as newly_injected_F3_animals,
    1 + case "B001-Q02" -- the last generation that is exposed
        when 'maternal_soma_only' then 0
        when 'mother_and_fetal_soma_only' then 1
        when 'mother_embryo_and_fetal_germline' then 2
    end as first_generation_beyond_original_window,
    ancestors as distinct_F0_ancestors
from selected, f3
