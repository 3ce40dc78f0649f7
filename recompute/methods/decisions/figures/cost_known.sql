-- Received requests whose cost is known, of all received.
-- interval: none
select model, known as numerator, received as denominator from model_costs
