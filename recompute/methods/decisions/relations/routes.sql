-- One row per case, with who answers it. Rules resolve a case only if they cover every Choice and no model was asked.
-- stored: true
with ruled as (
    select
        "case",
        count(*) as choices,
        array_to_string(list_sort(list(choice || '=' || option)), ' ') as rule_combination
    from padded_rules
    anti join (select "case" from padded_requests where coalesce(variant, 'original') = 'original') using ("case")
    group by "case"
)
select
    "case",
    case when is_control then 'control' when rule_combination is null then 'model' else 'rule' end as route,
    choices,
    reference_combination,
    rule_combination
from reference_combinations
join padded_cases using ("case")
left join ruled using ("case", choices)
