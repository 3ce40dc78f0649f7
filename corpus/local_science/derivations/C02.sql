-- Scans are de-duplicated by the key that the selected unit and identifier imply.
select
    combination,
    count(distinct case
        when "C02.unit" = 'scan' then scan::text
        when "C02.unit" = 'cutter' then left(part_id, 1)
        when "C02.identifier" = 'part_id' then part_id
        when "C02.identifier" = 'cutter_character' then left(part_id, 1)
        when "C02.identifier" = 'scar_character' then right(part_id, 1)
        when "C02.identifier" = 'operator' then operator
        when "C02.identifier" = 'scan_row' then scan::text
    end) as "C02.count",
    "C02.count" as "C02-S.count"
from selected, scans
group by combination
