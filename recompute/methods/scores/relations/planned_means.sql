-- One row per series of scores from 0 to 1: the sum of its item means if every unscored row were 0, or were 1.
with patterns as (
    select series, total / planned as low, (total + (planned - scored)) / planned as high, count(*) as items
    from item_scores
    group by all
)
select
    series,
    fsum(items * low order by items * low) as lowest_sum,
    fsum(items * high order by items * high) as highest_sum
from patterns
semi join (select series from series where is_bounded) using (series)
group by series
