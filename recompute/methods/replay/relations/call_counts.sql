-- One row per sweep, arm and status: the planned calls, and how many of them have an answer and a cut of their own.
-- One pass over the rows serves every figure that only counts them.
-- stored: true
select
    coalesce(sweep, 1) as sweep,
    arm,
    status,
    count(*) as total,
    count(probability) as answered,
    count(cut) as with_own_cut
from padded_calls
group by padded_calls.sweep, arm, status
