"""Architecture search after LiDNAS, and the training of what it finds."""
