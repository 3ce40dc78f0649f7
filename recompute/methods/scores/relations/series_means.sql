-- One row per series, with the mean of its item means. Floats are added in sorted order, here and elsewhere, so that
-- neither the order of the rows nor the threads can reach the last digit.
-- stored: true
select
    series,
    fsum(weight * mean order by weight * mean) as summed_means,
    sum(weight) filter (mean is not null) as item_count,
    if(min(mean) = max(mean), min(mean), summed_means / item_count) as series_mean
from mean_patterns
group by series
