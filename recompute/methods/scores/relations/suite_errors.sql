-- One row per system and scorer that span several tasks, with the standard errors of both averages. The tasks are
-- fixed and only items vary. A cluster that spans tasks counts once.
-- stored: true
with shares as (
    select
        *,
        sqrt(correction) / item_count / task_count as equal_share,
        -- These shares give the variance pooled within tasks, with N - T degrees of freedom, over N.
        sqrt(correction * (item_count - 1) / item_count / nullif(suite_items - scored_tasks, 0) / suite_items)
            as sized_share
    from task_shares
    join series_errors using (series)
),
by_cluster as (
    select
        system,
        scorer,
        max(weight) as weight,
        fsum(equal_share * residual order by equal_share * residual) as equal_part,
        fsum(sized_share * residual order by sized_share * residual) as sized_part
    from shares
    left join cluster_residuals using (series)
    group by system, scorer, drawn_as
),
sums as (
    select
        system,
        scorer,
        sqrt(fsum(weight * equal_part ^ 2 order by weight * equal_part ^ 2)) as equal_error,
        sqrt(fsum(weight * sized_part ^ 2 order by weight * sized_part ^ 2)) as sized_error
    from by_cluster
    group by system, scorer
)
select
    sums.system,
    sums.scorer,
    if(bool_and(stderr is not null), any_value(equal_error), null) as mean_of_tasks_stderr,
    if(bool_and(stderr is not null or coalesce(item_count, 0) < 2), any_value(sized_error), null) as pooled_stderr
from sums
join shares on shares.system is not distinct from sums.system and shares.scorer is not distinct from sums.scorer
group by sums.system, sums.scorer
