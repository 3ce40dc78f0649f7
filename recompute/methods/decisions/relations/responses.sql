-- One row per planned request: every model, on every packet that was sent, in every repeat.
-- It is received if it succeeded and every Choice has an option that was on offer. One with no row is `absent`.
-- stored: true
with answers as (
    select
        model,
        "case",
        coalesce(variant, 'original') as variant,
        repeat,
        count(*) as valid_answers,
        array_to_string(list_sort(list(choice || '=' || option)), ' ') as combination
    from padded_selections
    join options using ("case", choice, option)
    group by all
)
select
    model,
    "case",
    variant,
    repeat,
    route,
    coalesce(status = 'ok' and valid_answers = choices, false) as is_received,
    if(status = 'ok' and not is_received, 'invalid', coalesce(status, 'absent')) as outcome,
    case when is_received then combination end as combination,
    latency_seconds
from planned_requests
join routes using ("case")
left join answers using (model, "case", variant, repeat)
