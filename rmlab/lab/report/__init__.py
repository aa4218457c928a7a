"""The report: one page on what a change of rules does to a blow, a fight and a campaign."""
