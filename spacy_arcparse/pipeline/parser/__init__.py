"""The `arc_parser` pipe: sentences and basic trees."""
