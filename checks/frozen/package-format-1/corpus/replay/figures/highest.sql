-- The highest probability.
select max(probability) as value from calls
