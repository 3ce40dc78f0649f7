-- The different wrappers that a grader's requests had. Blind grading needs exactly one.
-- unit: count
-- undefined: it needs a wrapper digest for every verdict
select
    grader,
    if(bool_or(verdict is not null and wrapper_digest is null), null, nullif(count(distinct wrapper_digest), 0)) as value
from padded_verdicts
group by grader
