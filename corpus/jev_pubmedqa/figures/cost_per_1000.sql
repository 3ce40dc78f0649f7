-- The cost of 1,000 answers at $0.042 per million input tokens, the warm-up call included.
-- unit: dollars
select 0.042 * (sum(input_tokens) + (select sum(input_tokens) from usage)) / 1000 / count(probability) as value
from calls
