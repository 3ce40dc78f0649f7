-- The fewest items, all of them correct, whose exact 95% lower bound reaches the declared wanted_lower_bound.
-- unit: count
select ceil(ln(0.025) / ln(wanted_lower_bound))::bigint as value
from grading_settings
