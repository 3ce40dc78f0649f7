-- The same count of correct items over all planned items, so that an unscored item earns no credit.
select "group", kind, grader, 'planned' as "over", correct as numerator, planned as denominator, is_input
from scorecard
