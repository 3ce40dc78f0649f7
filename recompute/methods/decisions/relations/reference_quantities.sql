-- One row per quantity that a derivation gives for the reference selections, as JSON.
-- It is an input if no selection moves it and it only repeats the case: a field of a record that is alone in its set,
-- an unknown where no record has a gap, or anything at all where there are no records.
-- stored: true
with fields as (
    select
        "case",
        count(*) over (partition by "case", record_set) = 1 as is_alone,
        map_values(fields::json::map(text, json)) as given
    from padded_records
),
copies as (
    select "case", flatten(list(given) filter (is_alone)) as copied, bool_or(list_count(given) < len(given)) as has_gap
    from fields
    group by "case"
),
derived as (
    select
        "case",
        quantity,
        any_value(derived) filter (combination = reference_combination) as derived,
        min(derived) = max(derived) as is_fixed
    from quantities
    join reference_combinations using ("case")
    where quantity not in ('combination', 'halt')
    group by "case", quantity
)
select
    "case",
    quantity,
    derived,
    is_fixed and case
        when has_gap is null then true
        when derived = 'null' then not has_gap
        else list_contains(copied::text[], derived) is true
    end as is_input
from derived
left join copies using ("case")
where derived is not null
