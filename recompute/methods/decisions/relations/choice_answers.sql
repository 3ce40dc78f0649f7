-- One row per planned answer to a Choice, controls aside: the option selected, if any, and the right one
-- for its packet.
-- stored: true
with fallbacks as (
    select "case", choice, option from options where kind = 'fallback'
),
expected as (
    select
        model,
        "case",
        variant,
        choice,
        is_received,
        combination,
        coalesce(variants.reference, choices.reference) as reference
    from responses
    join choices using ("case")
    left join padded_variants as variants using ("case", variant, choice)
    where route <> 'control'
)
select
    expected.* exclude (combination),
    option,
    ("case", choice, reference) in (from fallbacks) as should_abstain,
    is_received and ("case", choice, option) in (from fallbacks) as has_abstained
from expected
left join picks using ("case", combination, choice)
