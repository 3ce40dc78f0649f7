-- Wrong substantive options that, as the only mistake, leave every declared output as it should be: by
-- route and by case.
-- interval: none
select route, "case", count_if(is_unseen_by_outputs) as numerator, count(*) as denominator
from blind_spots
group by grouping sets ((route), ("case"))
