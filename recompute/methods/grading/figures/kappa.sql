-- Cohen's kappa between the two graders, over the scored items of a group, or of both groups.
-- tally: grading_tally
-- undefined: it needs verdicts from exactly two graders, who do not both give one verdict throughout
with two_verdicts as (
    select item, "group", arg_min(verdict = 'holds', grader) as first_holds, arg_max(verdict = 'holds', grader) as second_holds
    from planned_verdicts
    group by item, "group"
    having count(*) = 2 and count(verdict) = 2
),
margins as (
    select
        "group",
        count(item) as n,
        count_if(first_holds = second_holds) as agreed,
        count_if(first_holds) * count_if(second_holds) + count_if(not first_holds) * count_if(not second_holds) as chance
    from (select distinct "group" from scorecard)
    left join two_verdicts using ("group")
    group by rollup ("group")
)
select "group", (n * agreed - chance) / nullif(n * n - chance, 0) as value
from margins
