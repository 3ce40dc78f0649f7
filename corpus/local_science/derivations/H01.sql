-- Laser settings are counted by column and the anneal by piece. Other units have no records to count.
select
    combination,
    case when "H01-L.unit" = 'column_region' then count(*) end as "H01-L.count",
    case when "H01-T.unit" = 'whole_specimen' then
        count(distinct case "H01-T.membership" when 'distinct' then column_number::text else 'the shared piece' end)
    end as "H01-T.count"
from selected, default_columns
group by combination, "H01-L.unit", "H01-T.unit"
