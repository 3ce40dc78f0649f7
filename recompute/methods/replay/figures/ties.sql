-- An arm's calls that returned exactly the cut, among the sets whose declared pair answered.
-- unit: count
-- tally: arm_tally
select cut, arm, sum(if(answered & 3 = 3 and tied & bit != 0, total, 0)) as value
from set_patterns
cross join arms
group by cut, arm
