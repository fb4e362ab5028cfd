"""What people ask of a served library. These run inside it, with Django set up."""
