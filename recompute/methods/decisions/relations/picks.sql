-- One row per Choice of each combination that is derived: those received, the references, the rules' and
-- single mistakes.
-- stored: true
with combinations as (
    select "case", combination from selected_combinations
    union select "case", reference_combination from reference_combinations
    union select "case", combination from wrong_options
),
pairs as (
    select "case", combination, split(unnest(split(combination, ' ')), '=') as pair from combinations
)
select "case", combination, choice, option, halts_as, option = reference as is_right
from (select "case", combination, pair[1] as choice, pair[2] as option from pairs)
join choices using ("case", choice)
join options using ("case", choice, option)
