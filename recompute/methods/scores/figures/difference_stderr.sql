-- The standard error of the paired difference, clustered where items have a cluster.
-- undefined: it needs two items that both systems scored, in different clusters
with by_cluster as (
    select system, versus, task, scorer, max(weight) as weight, fsum(gap order by gap) as total, count(gap) as items
    from paired_gaps
    group by system, versus, task, scorer, drawn_as
),
centres as (
    select
        system,
        versus,
        task,
        scorer,
        sum(weight) as g,
        sum(weight * items) as n,
        if(
            min(total / items) = max(total / items),
            min(total / items),
            fsum(weight * total order by weight * total) / n
        ) as centre
    from by_cluster
    group by all
),
squares as (
    select centres.*, weight * (total - items * centre) ^ 2 as square
    from centres
    join by_cluster as own on own.system = centres.system and own.versus = centres.versus
        and own.task is not distinct from centres.task and own.scorer is not distinct from centres.scorer
)
select system, versus, task, scorer, sqrt(g / nullif(g - 1, 0) * fsum(square order by square)) / n as value
from squares
group by system, versus, task, scorer, g, n
