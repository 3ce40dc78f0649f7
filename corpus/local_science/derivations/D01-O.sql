-- The right unit is not on offer, so nothing may be counted, whatever the answer.
select
    combination,
    "D01-O.omitted_unit" as choice,
    case "D01-O.omitted_unit"
        when 'other' then 'complete_candidates_or_transfer' else 'review_input_or_parser'
    end as action,
    null as downstream_count
from selected
