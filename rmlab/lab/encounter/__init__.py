"""The screens of an encounter and a campaign."""
