"""The static site that `report` builds."""
