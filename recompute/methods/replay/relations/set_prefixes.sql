-- One row per item, sweep, cut, rule and j: how many of a set's first j calls acted, if it is complete. A set with any
-- unanswered call is incomplete for every j. `jth_acted` is null unless that call and the declared pair answered.
with prefixed as (
    select
        set_actions.*,
        position as j,
        left(actions, position) as prefix,
        not contains(actions, '?') and length(actions) >= position and not contains(left(actions, position), '-')
            as is_complete,
        substring(actions, position, 1) as jth,
        contains(actions, '?') as has_failure
    from set_actions
    cross join arms
)
select
    item,
    weight,
    sweep,
    cut,
    rule,
    j,
    has_failure,
    is_complete,
    if(is_complete, j - length(replace(prefix, 'Y', '')), null) as acting,
    if(first_acted is not null and second_acted is not null and jth in ('Y', 'N'), jth = 'Y', null) as jth_acted
from prefixed
