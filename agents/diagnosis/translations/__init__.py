"""What admins wrote and customers read, in the customer's language: steps, tools and problems' names."""
