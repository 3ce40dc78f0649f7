-- The rows of item_results for one item of each pattern, with the weight of all that share it.
-- stored: true
select item_results.* replace (item_patterns.weight as weight)
from item_results
join item_patterns using (series, item)
