-- The expected calibration error, in ten bins of confidence.
-- unit: number
with bins as (
    select system, abs(sum(correct) - sum(confidence)) as gap, count(*) as call_count
    from predictions
    group by system, least(9, round(100 * confidence)::int // 10)
)
select system, sum(gap) as numerator, sum(call_count) as denominator
from bins
group by system
