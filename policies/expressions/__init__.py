"""JMESPath, as tools and runbooks use it. docs/expressions.md describes it for admins."""
