-- The places among a set's calls that have a row.
-- unit: count
select count(*) as value from arms
