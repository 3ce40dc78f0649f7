-- One row per derived combination and level of correctness, with the marks earned and the marks on offer.
-- Semantic has a mark per Choice and label one per claim; downstream and joint have one for the case.
-- stored: true
with semantic as (
    select "case", combination, count_if(is_right) as earned, count(*) as offered from picks group by all
),
downstream as (
    select "case", combination, bool_and(is_exact) as is_exact from derived_outputs group by all
)
select "case", combination, 'semantic' as level, earned::integer as earned, offered::integer as offered from semantic
union all
select "case", combination, 'downstream', is_exact::integer, 1 from downstream
union all
select "case", combination, 'joint', (earned = offered and coalesce(is_exact, true))::integer, 1
from semantic
left join downstream using ("case", combination)
union all
select "case", combination, 'label', count_if(is_right)::integer, count(*)::integer
from labels
group by "case", combination
