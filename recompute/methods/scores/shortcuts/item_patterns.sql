-- One row per series and pattern, which is what every system did on an item: one such item, and how many there are.
-- Patterns are told apart by a checksum of 64 bits, which is five times faster than listing them.
-- stored: true
with contests as (
    select series, min(series) over (partition by task, scorer) as contest from series_names
),
each_item as (
    select contest, item, sum(hash(hash(series, planned, scored, passed, total, lowest, highest))) as checksum
    from item_results
    join contests using (series)
    group by contest, item
),
each_pattern as (
    select contest, min(item) as item, count(*) as weight from each_item group by contest, checksum
)
select series, item, weight
from each_pattern
join contests using (contest)
