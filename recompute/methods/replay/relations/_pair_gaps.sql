-- One row per answered pair with start times: the microseconds from the first call's start to the second's.
select cut, sum(if(position = 2, 1, -1) * epoch_us(started_at))::bigint as gap_us
from judged_calls
where position <= 2 and probability is not null and started_at is not null
group by item, sweep, cut
having count(*) = 2
