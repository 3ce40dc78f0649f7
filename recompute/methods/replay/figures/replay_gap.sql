-- The median time from the first call's start to the second's, over the answered pairs.
-- unit: seconds
-- tally: pair_tally
-- undefined: no answered pair has start times
with gaps as (
    select cut, sum(if(position = 2, 1, -1) * epoch_us(started_at))::bigint as gap_us
    from judged_calls
    where position <= 2 and probability is not null and started_at is not null
    group by item, sweep, cut
    having count(*) = 2
)
select cut, median(gap_us) / 1e6 as value, max(start_resolution) as uncertainty
from (select distinct cut from set_patterns)
left join gaps using (cut)
cross join resolutions
group by cut
