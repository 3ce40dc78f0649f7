-- The share of answered pairs whose first call fell within the declared near_cut_width of the cut.
-- interval: none
-- tally: pair_tally
select
    cut,
    sum(if(is_flip is not null and width <= near_cut_width, weight, 0)) as numerator,
    sum(if(is_flip is not null, weight, 0)) as denominator
from distances
cross join replay_settings
where rule = 'gt'
group by cut
