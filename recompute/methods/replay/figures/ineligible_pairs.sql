-- Of the sets with two or more calls, the share whose declared pair did not both answer.
-- interval: none
-- tally: pair_tally
select
    cut,
    sum(if(bit_count(sent) > 1 and answered & 3 != 3, total, 0)) as numerator,
    sum(if(bit_count(sent) > 1, total, 0)) as denominator
from set_patterns
group by cut
