-- The reported charges, or else tokens × the declared prices, in the whole study or in one phase.
-- unit: dollars
-- undefined: it needs a charge for every call, or token counts and both declared prices
select phase, usd as value from spending
