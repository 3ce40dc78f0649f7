-- One row per claim and derived combination. A halt on one of the claim's Choices takes the label's place.
-- Otherwise inconsistent comes before insufficient_evidence, and that before consistent.
-- stored: true
with halted as (
    select "case", combination, claim, arg_min(halt, rank) as halt
    from halts
    join case_claims using ("case")
    where choices is null or choice is null or list_contains(split(choices, ' '), choice)
    group by "case", combination, claim
),
composed as (
    select
        "case",
        combination,
        claim,
        bool_or(verdict = 'rejected') as is_rejected,
        bool_or(verdict = 'unresolved') as is_unresolved,
        min(clause) filter (verdict is null) as unsettled_clause
    from clause_verdicts
    group by "case", combination, claim
),
labelled as (
    select
        "case",
        combination,
        claim,
        halt,
        case
            when halt is not null then null
            when unsettled_clause is not null then error(
                'case ' || "case" || ': no effect or quantity settles the clause ' || unsettled_clause
                || ' when ' || combination
            )
            when is_rejected then 'inconsistent'
            when is_unresolved then 'insufficient_evidence'
            else 'consistent'
        end as label
    from composed
    left join halted using ("case", combination, claim)
)
select labelled.*, reference, coalesce(halt, label) = reference as is_right
from labelled
join case_claims using ("case", claim)
