-- The model that the replies name, or all of them if there are several.
-- undefined: the rows do not name the model that answered
select string_agg(served_model, ', ' order by served_model) as value
from served_models
