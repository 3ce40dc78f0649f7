-- One row per series and scored cluster: how far its items lie from the series' mean, in all.
with residuals as (
    select series, is_in_cluster, drawn_as, weight, mean - series_mean as residual
    from mean_patterns
    join series_means using (series)
    where mean is not null
)
select series, drawn_as, weight, residual from residuals where not is_in_cluster
union all
select series, drawn_as, 1, fsum(residual order by residual) from residuals where is_in_cluster group by all
