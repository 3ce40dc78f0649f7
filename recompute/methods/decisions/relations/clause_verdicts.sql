-- One row per clause and derived combination. A selected option's effect settles the clause. Failing that its quantity
-- does: unknown is unresolved, the claimed value is supported, and any other is rejected.
with settled as (
    -- Where several Choices bear on a clause, the worst verdict stands.
    select
        "case",
        combination,
        claim,
        clause,
        arg_min(verdict, list_position(['rejected', 'unresolved', 'supported'], verdict)) as effect
    from picks
    join padded_effects using ("case", choice, option)
    group by "case", combination, claim, clause
)
select
    "case",
    combination,
    claim,
    clause,
    case
        when effect is not null then effect
        when derived = 'null' then 'unresolved'
        when regexp_replace(derived, '\.0$', '') = regexp_replace(json_normalize(claimed), '\.0$', '') then 'supported'
        when derived is not null and claimed is not null then 'rejected'
    end as verdict
from clauses
join derivations using ("case")
left join quantities using ("case", combination, quantity)
left join settled using ("case", combination, claim, clause)
