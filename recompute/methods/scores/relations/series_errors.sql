-- One row per series, with the cluster-robust standard error of its mean. With G clusters and n items that is
-- sqrt(G / (G - 1) * the sum of squared cluster residuals) / n, which is s / sqrt(n) where every item stands alone.
-- stored: true
with squares as (
    select
        series,
        sum(weight) as cluster_count,
        fsum(weight * residual ^ 2 order by weight * residual ^ 2) as squared
    from cluster_residuals
    group by series
)
select
    series,
    cluster_count,
    cluster_count / nullif(cluster_count - 1, 0) as correction,
    sqrt(correction * squared) / item_count as stderr
from series_means
left join squares using (series)
