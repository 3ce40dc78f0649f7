-- One row per item, with the lowest and the highest cut that it is judged at.
select item, min(cut) as lowest, max(cut) as highest
from histories
group by item
