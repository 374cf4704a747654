"""Topics, their rules, and matching posts against them."""
