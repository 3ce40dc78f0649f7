-- The sets whose declared pair both answered.
-- unit: count
-- tally: pair_tally
select cut, sum(if(answered & 3 = 3, total, 0)) as value from set_patterns group by cut
