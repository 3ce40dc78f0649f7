-- Of the sets with two or more requests, the share in which all have one digest, and the corpus's if it records one.
-- interval: none
-- undefined: it needs a request digest for every answered call
with digested as (
    select count(*) = (select sum(answered) from call_counts) as is_complete
    from padded_calls
    where request_digest is not null and probability is not null
)
select if((select is_complete from digested), count_if(is_matched), null) as numerator, count(*) as denominator
from request_sets
