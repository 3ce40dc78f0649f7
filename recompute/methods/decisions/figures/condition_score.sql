-- A level of correctness under `oracle`, `code_only` or `always_inconsistent`, by route. The route `all`
-- leaves out controls.
-- interval: none
with routed as (
    select condition, level, route, earned, offered from condition_scores
    union all
    select condition, level, 'all', earned, offered from condition_scores where route <> 'control'
)
select condition, level, route, sum(earned) as numerator, sum(offered) as denominator
from routed
group by condition, level, route
