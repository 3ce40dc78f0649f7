-- Members are summed over start years, then assigned to a forcing as the first Choice says.
with totals as (
    select
        sum(members) filter (forcing = 'original') as original,
        sum(members) filter (forcing = 'smbb') as smbb,
        sum(members) as total
    from starts
)
select
    combination,
    case "E007-Q01"
        when 'two_protocol_groups' then original when 'all_original' then total when 'all_smbb' then 0
    end as original_members,
    case "E007-Q01"
        when 'two_protocol_groups' then smbb when 'all_smbb' then total when 'all_original' then 0
    end as smbb_members,
    total as total_members,
    "E007-Q02" = 'smoothing_only' as smoothing_only_contrast
from selected, totals
