-- One row per item. It holds only if every grader says so. With any verdict missing it is unscored, and all of its
-- results are null: a broken grader must not reject the controls.
select
    item,
    "group",
    kind,
    count(verdict) = count(*) as is_scored,
    if(is_scored, bool_and(verdict = 'holds'), null) as holds,
    holds = ("group" = 'real') as is_correct,
    if(is_scored and count(*) > 1, min(verdict) != max(verdict), null) as is_disputed,
    string_agg(distinct cause, ' + ' order by cause) as cause
from planned_verdicts
group by item, "group", kind
