-- One row per cut, rule and sweep: the 2×2 table of the declared pairs that both answered.
with outcomes as (
    select cut, rule, sweep, total, if(answered & 3 = 3, if(rule = 'ge', above | tied, above) & 3, null) as acted
    from set_patterns
    cross join rules
)
select
    cut,
    rule,
    sweep,
    sum(if(acted = 3, total, 0)) as both_acted,
    sum(if(acted = 1, total, 0)) as first_only,
    sum(if(acted = 2, total, 0)) as second_only,
    sum(if(acted = 0, total, 0)) as neither
from outcomes
group by cut, rule, sweep
