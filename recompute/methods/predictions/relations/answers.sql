-- One row per answer, with labels in one spelling, and as numbers where they are. `prediction` is null if there is
-- none, or if it is no number where the study's kind is numbers.
-- stored: true
select
    given.system, given.task, given.item, given.run, given.cluster, given.weight,
    predicted.label as prediction, right_one.label as gold,
    predicted.number as predicted_number, right_one.number as gold_number,
    predicted.label is not null as is_answered,
    coalesce(
        predicted.label = right_one.label
        or list_has_any(given.gold_list::json::varchar[], [predicted.label, predicted.spelt]), false
    ) as is_right,
    right_one.label is not null or given.gold_list is not null or given.status is not distinct from 'not_run'
        as is_graded,
    case
        when is_answered then 'answered'
        when trim(given.prediction, e' \t\r\n') != '' then 'unparseable'
        else coalesce(nullif(given.status, 'ok'), 'empty')
    end as outcome,
    given.probability, given.confidence, given.choices
from item_answers as given
left join label_spellings as predicted
    on given.task is not distinct from predicted.task and given.prediction = predicted.spelt
left join label_spellings as right_one
    on given.task is not distinct from right_one.task and given.gold = right_one.spelt
