"""What to try next: the attempts so far, and the policy that reads them."""
