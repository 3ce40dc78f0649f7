-- Of the sets with two or more requests, the share in which all have one digest, and the corpus's if it records one.
-- interval: none
-- undefined: it needs a request digest for every answered call
with undigested as (
    select count(*) as total from padded_calls where probability is not null and request_digest is null
)
select if((select total from undigested) = 0, count_if(is_matched), null) as numerator, count(*) as denominator
from request_sets
