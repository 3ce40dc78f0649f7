-- The controls read that are not clearly false, by the model's labels, in all and with each label.
-- The sample takes equally from each kind, so it has no interval.
-- interval: none
with doubts as (
    select label, count(*) as numerator from readings where label != 'unsupported' group by rollup (label)
)
select label, numerator, (select count(*) from readings) as denominator
from doubts
