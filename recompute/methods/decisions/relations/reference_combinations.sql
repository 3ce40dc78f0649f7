-- One row per case, with the combination of options that its references select: 'choice=option choice=option'.
-- stored: true
select
    "case",
    count(*) as choices,
    array_to_string(list_sort(list(choice || '=' || reference)), ' ') as reference_combination
from choices
group by "case"
