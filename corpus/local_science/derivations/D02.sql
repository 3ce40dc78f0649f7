-- Specimens are de-duplicated by the run of the process that the Choices say each belongs to.
select
    combination,
    count(distinct case
        when "D02.unit" = 'specimen' or "D02.membership" = 'distinct' then specimen::text
        else 'the shared build'
    end) as "D02.count",
    "D02.count" as "D02-S.count",
    count(*) as specimens
from selected, specimens
group by combination
