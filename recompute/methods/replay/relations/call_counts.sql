-- One row per sweep and arm: the planned calls, and how many of them have an answer and a cut of their own.
-- One pass over the rows serves every figure that only counts them.
-- stored: true
select coalesce(sweep, 1) as sweep, arm, total, answered, with_own_cut
from (
    select sweep, arm, count(*) as total, count(probability) as answered, count(cut) as with_own_cut
    from padded_calls
    group by sweep, arm
)
