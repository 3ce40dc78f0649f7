-- One row per case, level and condition with no model in it. The oracle is given the references. Code only has the
-- rules and leaves the other cases unresolved. Always inconsistent gives that label to every claim.
-- stored: true
with oracle as (
    select "case", route, level, earned, offered, rule_combination as combination
    from combination_scores
    join routes using ("case")
    where combination = reference_combination
)
select 'oracle' as condition, "case", route, level, earned, offered from oracle
union all
select 'code_only', "case", route, level, coalesce(ruled.earned, 0), oracle.offered
from oracle
left join combination_scores as ruled using ("case", combination, level)
union all
select 'always_inconsistent', "case", route, 'label', count_if(reference = 'inconsistent')::integer, count(*)::integer
from case_claims
join routes using ("case")
group by "case", route
