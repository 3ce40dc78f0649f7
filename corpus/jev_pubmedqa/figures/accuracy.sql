-- The share of calls that favour the right label, with items as clusters.
select system, item as cluster, correct as numerator, 1 as denominator
from predictions
