-- The most rows that any item has.
-- unit: count
select system, task, scorer, epochs as value
from series
