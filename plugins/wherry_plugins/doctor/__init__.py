"""`wherry doctor`: what is missing or broken, and what that costs."""
