-- The mean of 2(p - y)^2: the Brier score over both labels.
-- unit: number
select system, sum(loss) as numerator, count(*) as denominator
from predictions
group by system
