-- US dollars per received request: the mean over those whose cost is known.
-- unit: dollars
-- undefined: no received request has a reported charge, or the tokens and prices for an estimate
select model, mean_usd as value from model_costs
