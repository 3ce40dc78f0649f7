-- 100 (1 - loss / the loss of the base rate), as a ratio of totals over items. Resampling holds the base rate fixed.
-- unit: number
select system, item as cluster, 100 * (prior_loss - loss) as numerator, prior_loss as denominator
from predictions
