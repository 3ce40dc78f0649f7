-- The Wald-Wolfowitz runs statistic of the groups, in the order in which a grader's requests were sent. It is near 0
-- for a shuffle, far below for blocks and far above for turns.
-- undefined: it needs both groups, and start times that tell most requests apart
with sent as (
    select
        grader,
        started_at,
        "group" = 'real' as is_real,
        is_real is distinct from lag(is_real) over (partition by grader order by started_at, md5(item)) as opens_run
    from padded_verdicts
    where started_at is not null
),
runs as (
    select
        grader,
        count(*)::double as n,
        count(*) filter (opens_run) as observed,
        1 + 2 * count(*) filter (is_real) * count(*) filter (not is_real) / n as expected
    from sent
    group by grader
    having count(distinct started_at) > count(*) / 2 and count(*) > 2 and count(distinct is_real) = 2
)
select grader, (observed - expected) / sqrt((expected - 1) * (expected - 2) / (n - 1)) as value
from grader_names
left join runs using (grader)
