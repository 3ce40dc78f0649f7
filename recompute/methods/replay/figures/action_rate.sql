-- The share of an arm's answered calls that acted, among the sets whose declared pair answered.
-- unit: rate
-- tally: arm_tally
select
    cut,
    rule,
    arm,
    item as cluster,
    weight,
    if(answered & 3 = 3, acted & bit != 0, null)::int as numerator,
    (answered & bit != 0)::int as denominator
from actions
cross join arms
