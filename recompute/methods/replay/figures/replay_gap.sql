-- The median time from the first call's start to the second's, over the answered pairs.
-- unit: seconds
-- tally: pair_tally
-- undefined: no answered pair has start times
with medians as (
    select cut, median(gap_us) / 1e6 as value from _pair_gaps group by cut
)

select cut, value, start_resolution as uncertainty
from (select distinct cut from set_patterns)
left join medians using (cut)
cross join resolutions
