-- One row per planned request for an original packet and level of correctness. A response failure earns nothing.
-- Controls are not scored, and variants are scored apart, as abstention.
-- stored: true
with on_offer as (
    select "case", level, offered
    from combination_scores
    join routes using ("case")
    where combination = reference_combination and route <> 'control'
)
select model, "case", repeat, level, is_received, combination, coalesce(earned, 0) as earned, on_offer.offered
from responses
join on_offer using ("case")
left join combination_scores using ("case", combination, level)
where variant = 'original'
