-- The items that have a row, in all and at each cut.
-- unit: count
select cut, sum(weight) as value from clusters where history = 'gt' group by cut
union all
select null, count(*) from _item_cuts
