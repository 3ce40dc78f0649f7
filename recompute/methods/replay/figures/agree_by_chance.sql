-- The chance that j fair coin flips all agree, which is why agree@j understates instability.
-- unit: rate
select position as j, 1 / bit as value
from arms
where position >= 2
