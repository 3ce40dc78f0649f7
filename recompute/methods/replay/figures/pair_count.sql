-- The answered pairs in one cell of a sweep's 2×2 table: which of the two calls acted.
-- unit: count
-- tally: pair_tally
select cut, rule, sweep, acted, value
from (unpivot sweep_tables on both_acted as "both", first_only, second_only, neither into name acted value value)
