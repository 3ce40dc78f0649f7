-- The share of answered calls whose reply names the pinned model.
-- interval: none
-- undefined: it needs served_model in the rows and model in the declaration
select
    sum(total * is_pinned::int) as numerator,
    (select sum(total) from call_tally where outcome = 'answered') as denominator
from served_models
