"""Evidence for a change of recipe, from labelled packs and from what the station has recorded."""
