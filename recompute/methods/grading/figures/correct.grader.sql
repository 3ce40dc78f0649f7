-- Real items that one grader let hold, or controls that it rejected, over the items that it ruled on.
-- tally: grader_tally
-- undefined: this grader gave no verdict
select "group", kind, grader, correct as numerator, received as denominator
from scorecard
where grader is not null
