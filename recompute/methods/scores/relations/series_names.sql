-- One row per series: the scores that one scorer gave one system on one task. Other relations use its number.
-- stored: true
select row_number() over (order by system, task, scorer) as series, system, task, scorer
from (select distinct system, task, scorer from padded_scores)
