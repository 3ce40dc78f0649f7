-- Half-prisms are de-duplicated by the unit that the Choices say each belongs to.
with halves as (
    select prism, unnest(range(halves)) as half from prisms
)
select
    combination,
    count(distinct case
        when "D01.unit" = 'half_prism' then prism || '/' || half
        when "D01.unit" = 'prism' or "D01.membership" = 'distinct' then prism::text
        else 'the shared mix'
    end) as "D01.count",
    "D01.count" as "D01-S.count",
    count(distinct prism) as prisms,
    count(*) as half_prisms
from selected, halves
group by combination
