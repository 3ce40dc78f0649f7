-- The exact 95% lower bound that a group's scored items would give if this many of them were wrong.
-- value: low
-- tally: grading_tally
select "group", errors, received - errors as numerator, received as denominator
from scorecard
cross join range(11) as supposed(errors)
where grader is null and kind is null and errors <= received
