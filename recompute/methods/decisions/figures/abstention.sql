-- Answers that should be a fallback and are that very fallback, of those planned or received: by fallback,
-- and in `all`.
-- interval: none
select
    model,
    coalesce(reference, 'all') as fallback,
    "over",
    count(*) filter (option = reference) as numerator,
    count_if(is_received or "over" = 'planned') as denominator
from choice_answers, (values ('planned'), ('received')) as denominators ("over")
where should_abstain
group by model, "over", rollup (reference)
