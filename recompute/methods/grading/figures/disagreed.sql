-- The share of scored items on which the graders did not all agree.
-- tally: grading_tally
-- undefined: it needs two graders' verdicts, or a published count
select "group", disagreed as numerator, received as denominator, is_input
from scorecard
where grader is null and kind is null
