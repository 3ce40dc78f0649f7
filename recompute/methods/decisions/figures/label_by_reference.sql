-- Claims of received original packets whose derived label is right, of all those claims, by what the right label is.
-- interval: none
select model, reference, count_if(is_right) as numerator, count(*) as denominator
from responses
join labels using ("case", combination)
where variant = 'original' and route <> 'control'
group by model, reference
