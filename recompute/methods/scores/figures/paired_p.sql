-- McNemar's exact two-sided test that two systems are right equally often, on the items that both scored.
-- undefined: McNemar's test needs common items that stand alone and have one score each, of 0 or 1
select
    system,
    versus,
    task,
    scorer,
    sum(weight * (gap > 0)::int) filter (is_binomial) as wins,
    sum(weight * (gap < 0)::int) filter (is_binomial) as losses
from paired_gaps
group by all
