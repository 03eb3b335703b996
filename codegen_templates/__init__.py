"""The Jinja templates that hold all of the C++ text that gicomb writes."""
