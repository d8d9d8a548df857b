cli = native
