-- One row per received request, with its cost: the reported charge, or else an estimate rebuilt from tokens and prices.
-- A missing count or price leaves the cost unknown. A cache that has neither a count nor a price is not in use.
-- stored: true
with counted as (
    select
        *,
        coalesce(cache_read_tokens, if(cache_read_usd_per_million is null, 0, null)) as read_tokens,
        coalesce(cache_write_tokens, if(cache_write_usd_per_million is null, 0, null)) as written_tokens,
        input_tokens - read_tokens - written_tokens as plain_tokens,
        (
            if(plain_tokens < 0, null, plain_tokens) * input_usd_per_million
            + if(read_tokens = 0, 0, read_tokens * cache_read_usd_per_million)
            + if(written_tokens = 0, 0, written_tokens * cache_write_usd_per_million)
            + output_tokens * output_usd_per_million
        ) / 1e6 as estimated_usd,
        coalesce(cost_basis = 'reported' and cost_usd is not null, false) as is_reported
    from (select * replace (coalesce(variant, 'original') as variant) from padded_requests)
    join (select model, columns('_usd_per_million$') from padded_models) using (model)
)
select
    model,
    "case",
    variant,
    repeat,
    if(is_reported, cost_usd, estimated_usd) as usd,
    case when is_reported then 'reported' when estimated_usd is not null then 'estimated' end as basis,
    cost_usd as stored_usd
from counted
semi join (select * from deliveries where is_received) using (model, "case", variant, repeat)
