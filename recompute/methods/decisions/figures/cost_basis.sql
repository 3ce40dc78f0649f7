-- Whether a model's known costs are `reported` charges, `estimated` from tokens and prices, or `mixed`.
-- undefined: no received request has a reported charge, or the tokens and prices for an estimate
select model, basis as value from model_costs
