-- One row per call and cut that it is judged at: the item's own, or else every declared one.
select * from numbered_calls where cut is not null
union all
select numbered_calls.* replace (declared_cuts.cut as cut)
from numbered_calls
cross join declared_cuts
where numbered_calls.cut is null
