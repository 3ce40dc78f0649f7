-- 1 + (pairs per item − 1) × ICC: how many pairs are worth one independent pair.
-- tally: pair_tally
-- undefined: the ICC is undefined
select cut, rule, 1 + (pair_count / item_count - 1) * icc as value
from flip_variance
