-- One row per series, with the standard deviation of its item means (divisor n - 1).
select
    series,
    item_count,
    sqrt(
        fsum(weight * (mean - series_mean) ^ 2 order by weight * (mean - series_mean) ^ 2) / nullif(item_count - 1, 0)
    ) as sd
from mean_patterns
join series_means using (series)
group by series, item_count
