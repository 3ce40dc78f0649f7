-- One row per planned request: every model, on every packet that was sent, in every repeat. One with no row has no
-- status.
with sent as (
    select * replace (coalesce(variant, 'original') as variant) from padded_requests
),
passes as (
    select model, repeat from sent
    union
    select model, unnest(range(1, repeats + 1)) from (select distinct model from sent) cross join decisions_settings
)
select model, "case", variant, repeat, status, latency_seconds
from passes
cross join (select distinct "case", variant from sent)
left join sent using (model, "case", variant, repeat)
