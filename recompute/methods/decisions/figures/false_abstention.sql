-- Received answers to original packets that are a fallback although the evidence settles the Choice, of all
-- such answers.
-- interval: none
select model, count_if(has_abstained) as numerator, count_if(is_received) as denominator
from choice_answers
where not should_abstain and variant = 'original'
group by model
