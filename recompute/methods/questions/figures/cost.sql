-- What a system's calls cost in US dollars, without the judge's. A call that the server turned away cost nothing.
-- unit: dollars
-- better: lower
-- undefined: the cost of some calls is unknown
select
    system,
    case when bool_and(cost_usd is not null or starts_with(coalesce(status, ''), 'http_'))
        then coalesce(sum(cost_usd::decimal(38, 14)), 0)
    end as value
from asked_calls
group by system
