-- Units are counted for the whole setting, and for low current within it.
with totals as (
    select
        count(distinct dip) as dips,
        count(*) as strips,
        count(distinct dip) filter (current = 'low') as low_dips,
        count(*) filter (current = 'low') as low_strips
    from strips
)
select
    combination,
    case "C01-T.unit" when 'whole_plot_group' then dips when 'strip' then strips end as "C01-T.count",
    case "C01-A.unit" when 'whole_plot_group' then low_dips when 'strip' then low_strips end as "C01-A.count"
from selected, totals
