-- The sets of one call. They show where traffic falls, cannot flip, and are no failures.
-- unit: count
-- tally: pair_tally
select cut, sum(if(bit_count(sent) = 1, total, 0)) as value from set_patterns group by cut
