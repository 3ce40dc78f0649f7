-- Jev behind the board's gate, a confidence of 0.91: the share of calls that pass it, and the accuracy of those.
-- interval: none
select
    unnest(['coverage', 'accuracy']) as measure,
    unnest([count_if(confidence >= 0.91), count_if(confidence >= 0.91 and correct = 1)]) as numerator,
    unnest([count(*), count_if(confidence >= 0.91)]) as denominator
from predictions
where system = 'jev'
