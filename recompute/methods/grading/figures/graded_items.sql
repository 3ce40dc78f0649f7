-- The planned items of a group, or of a kind within it.
-- unit: count
-- tally: grading_tally
select "group", kind, planned as value, is_input
from scorecard
where grader is null
