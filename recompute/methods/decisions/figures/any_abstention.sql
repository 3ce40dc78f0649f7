-- Received answers that should be a fallback and are some fallback, not necessarily the right one, of all such answers.
-- interval: none
select model, count_if(has_abstained) as numerator, count_if(is_received) as denominator
from choice_answers
where should_abstain
group by model
