-- One row per model, level of correctness and denominator: every planned request, or the received ones only.
-- stored: true
select
    model,
    level,
    "over",
    sum(earned) as numerator,
    coalesce(sum(offered) filter (is_received or "over" = 'planned'), 0) as denominator
from response_scores, (values ('planned'), ('received')) as denominators ("over")
group by model, level, "over"
