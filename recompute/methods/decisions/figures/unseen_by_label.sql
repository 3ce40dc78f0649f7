-- Wrong substantive options that, as the only mistake, leave every label as it should be: by route and by case.
-- interval: none
select route, "case", count_if(is_unseen_by_label) as numerator, count(*) as denominator
from blind_spots
group by grouping sets ((route), ("case"))
