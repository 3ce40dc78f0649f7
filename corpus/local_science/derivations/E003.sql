-- Carried-over catalyst chains the cycles into one series. Only fresh preparation makes each a synthesis.
select
    combination,
    reaction_cycles as reported_reaction_cycles,
    case "E003-Q01" when 'recovered_carryover' then 1 else 0 end as documented_recycling_series,
    case "E003-Q01"
        when 'fresh_preparation' then reaction_cycles
    end as independent_synthesis_count_established_by_cycles
from selected, recycling
