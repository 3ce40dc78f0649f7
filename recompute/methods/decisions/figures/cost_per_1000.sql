-- US dollars per 1,000 received requests: the mean over those whose cost is known.
-- unit: dollars
-- undefined: no received request has a reported charge, or the tokens and prices for an estimate
select model, 1000 * mean_usd as value from model_costs
