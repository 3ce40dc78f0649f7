-- McNemar's exact two-sided test that flips run both ways equally, within one sweep. It checks for drift between the
-- arms, not for flips, and cannot reject with fewer than 6 of them.
-- tally: pair_tally
-- undefined: no item has two answered calls
select
    cut,
    rule,
    sweep,
    if(both_acted + first_only + second_only + neither > 0, second_only, null) as wins,
    first_only as losses
from sweep_tables
