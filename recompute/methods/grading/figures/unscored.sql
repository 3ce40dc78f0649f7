-- The items that lack a verdict from some grader.
-- unit: count
-- tally: grading_tally
select "group", planned - received as value, is_input
from scorecard
where grader is null and kind is null
