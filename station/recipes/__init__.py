"""Recipe folders: teaching them, storing them, and judging packs by them."""
