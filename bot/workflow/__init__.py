"""One short module a use case, joining the packages below."""
