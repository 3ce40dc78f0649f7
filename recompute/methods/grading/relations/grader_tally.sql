-- One row per group, kind, grader and outcome of the planned verdicts.
select "group", kind, grader, coalesce('unscored: ' || cause, 'scored') as outcome, count(*) as total
from planned_verdicts
group by all
