-- Output tokens by the provider's count, in the whole study or in one phase.
-- unit: count
-- undefined: some calls have no token count
select phase, output_tokens as value, is_input from spending
