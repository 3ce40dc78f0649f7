-- One row per declared output and derived combination, compared with its reference by value and type.
-- `derived` is JSON: 'null' is unknown, and SQL's null is an output that was omitted or that a halt withheld.
-- stored: true
with declared as (
    select "case", combination, output, output as quantity, claim, json_normalize(reference) as reference
    from outputs
    join derivations using ("case")
),
delivered as (
    select
        declared.*,
        if(if(claim is null, is_case_halted, labels.halt is not null), null, derived) as derived
    from declared
    left join quantities using ("case", combination, quantity)
    left join labels using ("case", combination, claim)
    left join (select distinct "case", combination, true as is_case_halted from halts) using ("case", combination)
)
select
    "case",
    combination,
    output,
    derived,
    reference,
    -- 3.0 is the number 3.
    regexp_replace(derived, '\.0$', '') is not distinct from regexp_replace(reference, '\.0$', '') as is_exact
from delivered
