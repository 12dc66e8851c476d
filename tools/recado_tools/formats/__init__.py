"""Mail and iCalendar data. They are strangers' bytes, so most of this runs in a parser's process."""
