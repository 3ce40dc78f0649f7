-- One row per item and grader, whether or not the grader gave a verdict.
-- stored: true
with graded_items as (
    select distinct item, "group", kind from padded_verdicts
)
select
    item,
    graded_items."group",
    graded_items.kind,
    grader,
    verdict,
    verdict = if(graded_items."group" = 'real', 'holds', 'rejected') as is_correct,
    if(verdict is null, coalesce(nullif(status, 'ok'), 'no verdict'), null) as cause
from graded_items
cross join grader_names
left join padded_verdicts using (item, grader)
