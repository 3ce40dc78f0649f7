-- One row per wrong output of a received response whose labels are all right, with the Choices that caused it:
-- those whose mistake alone makes that output wrong or, where none does, every wrong Choice.
-- stored: true
with mistakes as (
    select
        "case",
        picks.combination,
        output,
        derived,
        reference,
        choice || '=' || option as mistake,
        wrong_options.combination as alone
    from derived_outputs
    join picks using ("case", combination)
    left join wrong_options using ("case", choice, option)
    where not is_exact and not is_right
),
causes as (
    select
        mistakes."case",
        mistakes.combination,
        mistakes.output,
        mistakes.derived,
        mistakes.reference,
        list_sort(coalesce(list(mistake) filter (not single.is_exact), list(mistake))) as causes
    from mistakes
    left join derived_outputs as single
        on (single."case", single.combination, single.output) = (mistakes."case", alone, mistakes.output)
    group by all
)
select model, "case", repeat, output, derived, reference, array_to_string(causes, ' ') as caused_by
from response_scores
join causes using ("case", combination)
where level = 'label' and earned = offered
