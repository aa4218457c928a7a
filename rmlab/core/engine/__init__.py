"""One pipeline for an attack, and two ways to run it: `exact` sums it over the dice, and `sample` rolls it."""
