-- Real items that held, or controls that were rejected, over the scored items. An item holds only if every grader
-- says so.
-- tally: grading_tally
-- undefined: no item has every grader's verdict
select "group", kind, correct as numerator, received as denominator, is_input
from scorecard
where grader is null
