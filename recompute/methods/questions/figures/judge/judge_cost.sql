-- What the judge's calls cost in US dollars, planted answers included.
-- unit: dollars
-- undefined: the cost of some calls is unknown
with sent as (
    select status, cost_usd from padded_rulings
    union all
    select status, cost_usd from padded_planted_rulings
)

select
    case when bool_and(cost_usd is not null or starts_with(coalesce(status, ''), 'http_'))
        then coalesce(sum(cost_usd::decimal(38, 14)), 0)
    end as value
from sent
where status is distinct from 'not_sent'
