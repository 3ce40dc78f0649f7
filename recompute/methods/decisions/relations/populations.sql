-- One row per model and population that it is pooled in: its own, and `all`.
select model, population from padded_models where population is not null
union
select model, 'all' from deliveries
