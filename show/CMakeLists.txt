boltprof_program(show)
