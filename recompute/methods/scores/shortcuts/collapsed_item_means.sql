-- The rows of item_means for one item of each pattern, with the weight of all that share it. Systems can still be paired.
-- stored: true
select item_means.* replace (item_patterns.weight as weight)
from item_means
join item_patterns using (series, item)
