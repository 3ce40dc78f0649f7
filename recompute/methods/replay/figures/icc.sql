-- The intraclass correlation of flips within items, by one-way analysis of variance, not clamped.
-- tally: pair_tally
-- undefined: it needs two items, an item with two pairs, and pairs that differ in whether they flipped
select cut, rule, icc as value
from flip_variance
