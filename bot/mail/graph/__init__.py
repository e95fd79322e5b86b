"""Microsoft 365 through the Graph API, for tenants that have SMTP turned off."""
