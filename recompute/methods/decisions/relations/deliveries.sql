-- One row per planned request, with whether it came back complete and how long it took, whatever it selected.
-- stored: true
select
    model,
    "case",
    variant,
    repeat,
    coalesce(invalid.outcome, status, 'absent') = 'ok' as is_received,
    coalesce(invalid.outcome, status, 'absent') as outcome,
    latency_seconds
from planned_requests
left join invalid_responses as invalid using (model, "case", variant, repeat)
