-- One row per case: who answers it, and the combinations of options that its references and its rules select.
-- A combination reads 'choice=option choice=option'. Rules resolve a case only if they cover it and no model was asked.
-- stored: true
with asked as (
    select "case" from padded_requests where coalesce(variant, 'original') = 'original'
),
selected as (
    select
        "case",
        count(*) as choices,
        array_to_string(list_sort(list(choice || '=' || reference)), ' ') as reference_combination,
        array_to_string(list_sort(list(choice || '=' || rules.option)), ' ') as rule_combination,
        count(rules.option) = count(*) and "case" not in (from asked) as is_resolved
    from choices
    left join padded_rules as rules using ("case", choice)
    group by "case"
)
select
    "case",
    case when is_control then 'control' when is_resolved then 'rule' else 'model' end as route,
    choices,
    reference_combination,
    case when is_resolved then rule_combination end as rule_combination
from selected
join padded_cases using ("case")
