-- One row per group, alone and with each kind, each grader, and both. From published counts, a group's row is its
-- `all` row or else the sum of its kinds.
-- stored: true
with from_counts as (
    select "group", nullif(kind, 'all') as kind, items as planned, correct, disagreed, true as is_input
    from padded_counts
    union all
    select "group", null, sum(items), sum(correct), if(count(disagreed) = count(*), sum(disagreed), null), count(*) = 1
    from padded_counts
    group by "group"
    having not bool_or(kind = 'all')
)
select
    "group",
    kind,
    null as grader,
    count(*) as planned,
    count(is_correct) as received,
    count(*) filter (is_correct) as correct,
    if(count(is_disputed) > 0, count_if(is_disputed), null) as disagreed,
    false as is_input
from rulings
group by grouping sets (("group"), ("group", kind))
having grouping(kind) = 1 or kind is not null
union all
select "group", kind, grader, count(*), count(is_correct), count(*) filter (is_correct), null, false
from planned_verdicts
group by grouping sets (("group", grader), ("group", grader, kind))
having grouping(kind) = 1 or kind is not null
union all
select "group", kind, null, planned, planned, correct, disagreed, is_input
from from_counts
