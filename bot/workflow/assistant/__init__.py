"""What a member's assistant, such as Claude over MCP, may do: read, and raise asks. It decides nothing."""
