-- One row per item, sweep, cut and tie rule: what a set of repeated calls did. `actions` has a letter for each call
-- in order: Y acted, N did not, ? did not answer, and - has no row. `width` is that of the first call.
-- stored: true
with lettered as (
    select
        *,
        case when probability > cut then 'Y' when probability = cut then '=' when probability < cut then 'N' else '?' end
            as letter,
        repeat('-', position - 1 - lag(position, 1, 0) over in_order) as absent_before
    from ordered_calls
    window in_order as (partition by item, sweep, cut order by position)
),
spelt as (
    select
        item,
        sweep,
        cut,
        min(width) filter (position = 1) as width,
        coalesce(string_agg(absent_before || letter, '' order by position) filter (position <= 60), '-') as letters
    from lettered
    group by item, sweep, cut
),
decided as (
    select *, replace(letters, '=', at_the_cut) as actions
    from spelt
    cross join (values ('gt', 'N'), ('ge', 'Y')) as tie(rule, at_the_cut)
)
select
    item,
    1 as weight,
    sweep,
    cut,
    rule,
    case substring(actions, 1, 1) when 'Y' then true when 'N' then false end as first_acted,
    case substring(actions, 2, 1) when 'Y' then true when 'N' then false end as second_acted,
    width,
    actions
from decided
