-- The share of one sweep's answered pairs whose two calls took different actions.
-- tally: pair_tally
-- undefined: no item has two answered calls
select
    cut,
    rule,
    sweep,
    first_only + second_only as numerator,
    both_acted + first_only + second_only + neither as denominator
from sweep_tables
